"""What asks the user for something: an approval, or a command's question."""

from openprogram.front import approvals
from openprogram.front.wording import call_name, call_request, fits_a_title
from openprogram.protocol.events import Choice, Question
from openprogram.protocol.items import ToolCall
from openprogram.protocol.requests import Answer
from openprogram.text.controls import visible
from openprogram.web.code import code, diff
from openprogram.web.markdown import markdown
from openprogram.web.markup import Html, button, join, some, tag

_DIFF_LINES = 5000
_FEW = 3  # choices, whose filter needs no field to show it


def approval(call: ToolCall) -> Html:
    replies = approvals.replies_to(call)
    return tag(
        "fieldset.card",
        _asking(call.question) if call.question else _request(call),
        tag("div.replies", *map(_reply, replies)),
        *(_words(call, reply) for reply in replies if not reply.decision),
        some("p.muted", visible(approvals.lasting_rules(call))),
        tabindex="-1",
        aria_label="Needs you",
        disabled=True,  # until it has been seen, so that a click for the last card can't answer it
    )


def question(asked: Question) -> Html:
    label = "Filter" if asked.choices else "Your answer"
    kind = "password" if asked.secret else "text"
    field = tag(
        "input.unseen" if 0 < len(asked.choices) <= _FEW else "input",
        type=kind,
        placeholder=label,
        aria_label=label,
        autocomplete="off",
    )
    return tag(
        "form",
        tag("h2", asked.title),
        asked.details and tag("div.request", tag("pre", asked.details), tabindex="0"),
        Html(field.removesuffix("</input>")),
        tag("div.choices", *(_choice(asked, each) for each in asked.choices)),
        tag(
            "div.ending",
            "" if asked.choices else tag("button", tag("kbd", "Enter"), "Done"),
            button("button.dismiss", Answer(asked.id, None), tag("kbd", "Esc"), "Cancel"),
        ),
        data_question=str(asked.id),
    )


def _choice(asked: Question, choice: Choice) -> Html:
    sends = Answer(asked.id, choice.value)
    return button("button", sends, tag("span", choice.label), some("span.muted", choice.detail))


def _asking(words: str) -> Html:
    if fits_a_title(words):
        return tag("h2", words)
    return join((tag("h2", "The agent asks"), tag("div.request", markdown(words), tabindex="0")))


def _request(call: ToolCall) -> Html:
    is_command = call.kind == "execute"
    subject = "" if is_command else visible(call.subject)
    title = tag(
        "h2",
        call_name(call),
        some("span.subject", subject),
        some("span.muted", visible(call.reason)),
    )
    if call.diff:
        body = diff(call.diff, call.subject, _DIFF_LINES)
    elif asked := visible(call_request(call)):
        body = code(asked, "bash" if is_command else "json")
    else:
        return title
    return join((title, tag("div.request", body, tabindex="0")))


def _reply(reply: approvals.Reply) -> Html:
    label = (tag("kbd", reply.key), reply.label)
    if reply.decision:
        return button("button", reply.decision, *label, data_key=reply.key)
    return tag("button", *label, type="button", data_key=reply.key, data_opens=reply.key)


def _words(call: ToolCall, reply: approvals.Reply) -> Html:
    text = approvals.editable_text(call) if reply.key == "e" else ""
    hint = "Your answer" if call.question else "What should it do instead?"
    return tag(
        "form",
        # HTML drops a text area's first line feed.
        tag("textarea", "\n", text, aria_label=reply.label, placeholder=hint),
        tag("button", "Send"),
        hidden=True,
        data_reply=reply.key,
        data_item=str(call.id),
    )
