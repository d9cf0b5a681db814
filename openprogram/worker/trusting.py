"""Asking the user whether a project's extras may count."""

from openprogram.protocol.events import Choice
from openprogram.registry.user import Dismissed, User
from openprogram.settings.trust import Claim, Trust
from openprogram.text.controls import visible
from openprogram.text.phrases import count
from openprogram.worker.scope import Scope

_CHOICES = (
    Choice("no", "No", "leave them out; /trust asks again"),
    Choice("yes", "Yes, I trust it", "until any of this changes"),
)


def listed(claims: list[Claim]) -> str:
    """A stranger wrote these, so they can't be markup or hide anything."""
    return "\n".join(visible(claim.description).replace("\n", "\\n") for claim in claims)


async def ask_about(claims: list[Claim], trust: Trust, user: User) -> None:
    try:
        answer = await user.pick(
            "Trust this project? It asks to:", _CHOICES, details=listed(claims)
        )
    except Dismissed:
        answer = "no"
    trust.answer(claims, trusted=answer == "yes")


def left_out(claims: list[Claim]) -> str:
    extras = count(len(claims), "extra")
    return f"This project is not trusted, so {extras} won't count. See `openprogram trust`."


async def review(scope: Scope, user: User, answer: bool | None) -> None:
    scope.commands()  # finds the claims that command files make
    trust = scope.setup.trust
    if not (claims := list(trust.claims.values())):
        user.tell("Nothing in this project needs trust.")
        return
    if answer is False:
        trust.revoke()
    elif answer:
        trust.answer(claims, trusted=True)
    elif withheld := trust.withheld():
        await ask_about(withheld, trust, user)
        user.tell(f"This project is {'not ' * bool(trust.withheld())}trusted.")
        return
    verdict = "is not trusted" if trust.withheld() else "is trusted"
    user.tell(f"This project {verdict} to:\n{listed(trust.withheld() or claims)}")
