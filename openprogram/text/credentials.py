"""Finds what looks like a credential, so that it is not stored or shown.

Time is linear: an unbounded repeat either ends its pattern, or can start only once in a run.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator

REDACTED = "[redacted]"

_PLACEHOLDER = re.compile(
    r"(?i)[$<{%\[(*…~]|\.*/|\.\.\.|x{4}|your|example|change-?me|(?:none|null|true|false)$"
)
_CODE = re.compile(
    r".*[(\[{<]"
    r"|[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w{0,30})+!?$"
    r"|_*[A-Za-z]+\d{0,3}(?:[_-]+[A-Za-z]+\d{0,3})+$"
    r"|[A-Z][a-z]+\d{1,2}(?:[A-Z][a-z]+)+$"
)
_NAMES_A_SECRET = re.compile(r"(?i)pass|pwd|secret|_")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}|[0-9a-fA-F]{8,}")
_ENOUGH_TO_JUDGE = 120


def _always(value: str) -> bool:
    return True


def _is_filled_in(value: str) -> bool:
    return not _PLACEHOLDER.match(value)


def _is_literal(value: str) -> bool:
    return _is_filled_in(value) and not _CODE.match(value)


def _is_password(value: str) -> bool:
    return _is_literal(value) and not _NAMES_A_SECRET.search(value)


def _is_generated(value: str) -> bool:
    """Letters with digits, or noise: neither a word, a number nor an expression."""
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return _is_literal(value) and bool(mixed or (len(value) >= 16 and _is_noise(value)))


def _is_assigned_password(value: str) -> bool:
    """No variable has a hyphen in its name. A short word is more likely a compiler's pass."""
    if "-" in value:
        return _is_filled_in(value) and not _CODE.match(value.replace("-", "+"))
    return _is_generated(value) or (len(value) >= 8 and _is_password(value))


def _is_generated_key(value: str) -> bool:
    return _is_generated(value) and _is_key(value)


def _is_noise(value: str) -> bool:
    """Random base64 has plenty of both cases, and little that reads as words or as a hash."""
    upper, lower = sum(map(str.isupper, value)), sum(map(str.islower, value))
    return min(upper, lower) > len(value) / 6 and len(_WORD.sub("", value)) > len(value) / 2


def _is_random_base64(value: str) -> bool:
    is_path = "/" in value and ("-" in value or "_" in value)  # no alphabet has both
    is_checksum = value.startswith(("sha1-", "sha256-", "sha384-", "sha512-"))
    return not is_path and not is_checksum and _is_noise(value)


def _is_key(value: str) -> bool:
    return bool(re.search(r"[A-Za-z0-9]{16}", value)) and "xxxx" not in value.lower()


_PASSWORD = r"pass(?:word|wd|phrase)"
_NAME = rf"(?:{_PASSWORD}|secret|token|credentials?|(?:api|access|account|private|secret)[_-]?key)"
_IS = r"""\\?["']?[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}"""
_BARE = r"""[^\s"'`,;&)\\]"""
_PROVIDER_KEY = (
    r"(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|xai-"
    r"|gsk_|hf_|r8_|pplx-|npm_|pypi-|dop_v1_|shpat_)[\w-]{20,}"
)
_FIXED_KEY = (
    r"A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}|ya29\.[\w.-]{30,}|SG\.[\w-]{22}\.[\w-]{43}"
    r"|AGE-SECRET-KEY-1[A-Z0-9]{58}"
)
_KEY_LABEL = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"

# Group 1 is the secret, if the function agrees.
_PATTERNS: list[tuple[str, Callable[[str], bool]]] = [
    (rf"\b({_PROVIDER_KEY})", _is_key),
    (rf"\b({_FIXED_KEY})", _always),
    (r"hooks\.slack\.com/services/([\w/]{20,})", _always),
    (rf"(?s)(-----BEGIN {_KEY_LABEL}.*?(?:-----END {_KEY_LABEL}|\Z))", _always),
    (r"(eyJ(?<![\w-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)", _always),
    (rf"(?i)authorization{_IS}[\"']?(?:bearer|basic|token) +([\w.~+/=-]{{8,}})", _is_literal),
    (r"(?i)\bbearer +([\w.~+/=-]{16,})", _is_generated),
    (r"://[^\s:/@]{0,100}+:([^\s/]{1,200})@", _is_filled_in),
    (rf"(?i)[?&](?:key|sig|auth|[\w-]{{0,10}}signature)=({_BARE}{{8,}})", _is_generated),
    (rf"(?i){_NAME}{_IS}\\?[\"'`]?({_BARE}{{6,}})", _is_generated),
    (rf"(?i)-{_NAME} +[\"']?({_BARE}{{6,}})", _is_generated),
    (r"\A/(?i:login) +\S+ +(\S{8,})", _is_filled_in),
    (r"\bcurl [^\n]{0,300}?(?<= )(?:-u|--user) +[\"']?[^\s:]{1,100}:([^\s\"']{4,})", _is_filled_in),
    (r"\bmysql\w{0,8} [^\n]{0,200}?(?<= )-p[\"']?([^\s\"']{4,})", _is_filled_in),
    # People choose passwords, so a plain word counts where it can't be a variable.
    (rf"(?i){_PASSWORD}{_IS}[\"']([^\s\"'][^\n\"']{{4,200}})[\"']", _is_password),
    (rf"(?i){_PASSWORD}=({_BARE}{{6,200}}+)(?![^\s&;\"'])", _is_password),
    # As in a .env file. Most `_KEY`s are those of caches and tables, so they need more.
    (rf"(?:PASSWORD|_PASS|_PWD)=[\"']?({_BARE}{{6,200}}+)(?![,)])", _is_assigned_password),
    (rf"_(?:PASS|PWD){_IS}\\?[\"']?({_BARE}{{6,}})", _is_generated),
    (rf"(?<!PUBLIC)_KEY{_IS}\\?[\"']?({_BARE}{{16,}})", _is_generated_key),
    (r"(?<![\w+/-])([\w+/-]{40,}={0,2})", _is_random_base64),
]
_PREFIXED = 2  # how many lead the list
_URL_LOGIN = re.compile(r"(?s)^((?:\w*:?/+)?+)(?:[^/:]*:(?!\d+/).*|[^/]*)@")
_URL_VALUE = re.compile(r"=[^&$][^&]*")


_SHORTEST_KEY = 16
_MOST_KEYS_IN_A_TEXT = 30
_known_keys: set[str] = set()


def recognise(keys: Iterable[str]) -> None:
    """From now on, whatever their shape. The environment's own are known from the start."""
    _known_keys.update(key for key in keys if len(key) >= _SHORTEST_KEY)


recognise(
    value.strip()
    for name, value in os.environ.items()
    if name.endswith(("_KEY", "_TOKEN")) and _is_generated(value) and "/" not in value[:2]
)


def has_credential(text: str) -> bool:
    return any(key in text for key in tuple(_known_keys)) or any(_secrets(text))


def redact_known_keys(text: str) -> str:
    for key in tuple(_known_keys):  # a copy, as an export runs in a thread
        text = text.replace(key, REDACTED)
    return text


def redact(text: str) -> str:
    text = redact_known_keys(text)
    pieces: list[str] = []
    at = 0
    for start, end in sorted(_secrets(text)):
        if start >= at:
            pieces += text[at:start], REDACTED
        at = max(at, end)
    return "".join(pieces) + text[at:]


def redact_url(url: str) -> str:
    """Without its login and its query's values, even if it is too mistyped to parse."""
    address, mark, query = _URL_LOGIN.sub(rf"\1{REDACTED}@", url).partition("?")
    return redact(address) + mark + _URL_VALUE.sub(f"={REDACTED}", query)


def api_keys_in(text: str) -> list[str]:
    """Only those that their issuer's prefix gives away. A long list of them is test data."""
    found = dict.fromkeys(text[start:end] for start, end in _secrets(text, _PATTERNS[:_PREFIXED]))
    return list(found)[:_MOST_KEYS_IN_A_TEXT]


def _secrets(
    text: str, patterns: list[tuple[str, Callable[[str], bool]]] = _PATTERNS
) -> Iterator[tuple[int, int]]:
    for pattern, agrees in patterns:
        for found in re.finditer(pattern, text, re.ASCII):
            if agrees(found[1][:_ENOUGH_TO_JUDGE]):
                yield found.span(1)
