import base64
import random

import pytest

from openprogram.text.credentials import has_credential, redact, redact_url

NOISE = "q7Zk" + "R2mV" + "x9Lp" + "T4wB" + "n6Hd"
KEY_LABEL = "RSA PRIVATE" + " KEY-----"
KEY_START = f"-----BEGIN {KEY_LABEL}\nabc\n"


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        *[("use {} here", start + NOISE) for start in ("sk-ant-", "ghp_", "xoxb-", "hf_")],
        ("id {}.", "AKIA" + NOISE[:16].upper()),
        ("{}", "AIza" + (NOISE * 2)[:35]),
        ("a\n{}\nb", f"{KEY_START}-----END {KEY_LABEL}"),
        ("cut short: {}", KEY_START),
        ("jwt {} end", ".".join(["eyJ" + NOISE, "eyJ" + NOISE, NOISE])),
        ("-H 'Authorization: Basic {}'", "dXNl" + "cjpwdw=="),
        ("send Bearer {}", NOISE),
        ("postgres://me:{}@db/app", "p@" + "ss"),
        ("https://example.com/?a=1&sig={}&b=2", NOISE),
        ("https://example.com/?access_token={}&b=2", NOISE),
        ("/login openai {}", "loginKEY" + "0099"),
        ("curl -s -u admin:{} http://a", "sword" + "fish"),
        ("mysql -u root -p{} app", "sword" + "fish"),
        ("password={}", "hunter" + "2"),
        ("PGPASSWORD={} psql", "sword" + "fish"),
        ('{{"password": "{}"}}', "correct horse" + " battery"),
        ("DATABASE_PASSWORD={}\nDEBUG=1", "correct-horse" + "-battery"),
        ("export DB_PASS='{}'", "my-secret" + "-words"),
        ("DB_PASS={}", "Hunter2" * 2),
        ("MYSQL_PWD={} mysql", "sword" + "fish"),
        ("STRIPE_KEY={}", "9f8e7d6c" * 4),
        ('ENCRYPTION_KEY = "{}"', "0a1b2c3d" * 4),
        ("api_key: {}\nnext: 1", NOISE),
        ("tool --token {} --verbose", NOISE),
        ("API_KEY={}", "sk-" + NOISE * 3),
        ("blob {}", base64.b64encode(random.Random(1).randbytes(47)).decode()),
    ],
    ids=lambda value: value if "{}" in value else "",
)
def test_only_the_secret_is_redacted(around, secret):
    assert has_credential(around.format(secret))
    assert redact(around.format(secret)) == around.format("[redacted]")
    assert not has_credential(around.format("[redacted]"))


def test_every_secret_is_redacted():
    assert redact(f"token={NOISE}, ghp_{NOISE}") == "token=[redacted], [redacted]"


@pytest.mark.parametrize(
    "text",
    [
        "fix the password reset flow",
        "token = lexer.next()",
        "token = tokens[index1]",
        "secret = self.oauth2_secret",
        "token: Uint8Array",
        "max_tokens=4096",
        "connect(user=user, password=chosen)",
        "password=new_password",
        "password: string",
        "CACHE_KEY=v1-deps-linux SORT_KEY=created_at TLS_KEY=certs/server1.key",
        "PUBLIC_KEY=" + "9f8e7d6c" * 4,
        "RENDER_PASS=shadow OLD_PWD=/home/me DB_PASS=${DB_PASS:-none} DB_PASSWORD=change-me",
        "dict(DB_PASS=database, DB_PWD=settings.db_pwd) or run(DB_PASS=new_password)",
        'RESET_PASSWORD = "reset-password"',
        "API_KEY=$OPENAI_KEY2",
        "api_key: <your-key-1>",
        "pass the --token option",
        "Authorization: Bearer ${TOKEN}",
        "the bearer responsibilities",
        "revert 3f786850e387550fdab836ed7e6dc881de23001b",
        "123e4567-e89b-12d3-a456-426614174000",
        "src/main/java/com/Example/HTTPServer2/RequestHandlerFactoryImpl",
        "AbstractSingletonProxyFactoryBeanWithOAuth2AndXMLSupport",
        "sk-learn-compatible-estimator-wrapper",
        "http://localhost:8080/@scope/package",
        "ssh://git@example.com:22/repo",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert not has_credential(text)
    assert redact(text) == text


@pytest.mark.parametrize(
    "around",
    [
        *("http://{}@host/v1", "htp://{}@host", "http:/{}@host", "{}@host:80/v1"),
        "https://host:8080/@scope/mcp?key={}&other=${{KEY}}",
    ],
)
@pytest.mark.parametrize("secret", ["me:pw", "me:p/w@x", "token"])
def test_an_address_loses_its_secrets_however_it_is_mistyped(around, secret):
    assert redact_url(around.format(secret)) == around.format("[redacted]")
