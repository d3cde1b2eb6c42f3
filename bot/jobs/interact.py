"""The job behind every reaction, click, form and command. All pass the same access check."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from redis import RedisError
from structlog.contextvars import bound_contextvars

from bot.jobs import (
    approvals,
    attachments,
    buttons,
    digests,
    evaluate,
    flags,
    home,
    reactions,
    settling,
)
from bot.jobs.interaction import Interaction
from bot.jobs.queue import Later
from bot.jobs.services import Services
from bot.jobs.visit import Visit, tell
from bot.slack.access import Denied
from bot.slack.client import Refused
from bot.slack.render import undecided
from bot.store.base import EVENT_KEPT, key
from bot.store.ledger import Ledger, Superseded

CRASHES = 5
FAILURE = "Sorry, something went wrong on my side. Try again; if it lasts, tell an admin."
NOT_TAKEN = "Slack wouldn't let me do that ({code}). Try again; if it lasts, tell an admin."

HANDLERS: dict[str, Callable[[Visit], Awaitable[None]]] = {
    "reaction": reactions.react,
    "command": evaluate.command,
    "home": home.publish,
    "stop": buttons.stop,
    "download_rows": buttons.download_rows,
    "approve": approvals.decide,
    "decline": approvals.decide,
    "explain_flag": flags.open_form,
    "flag_form": flags.save_form,
    "make_case": flags.make_case,
    "dismiss_flag": flags.dismiss,
    "remove_case": flags.remove_case,
    "share_file": attachments.share,
    "remove_file": attachments.remove,
    **dict.fromkeys(undecided.ACTIONS, settling.settle),
    "undo_settlement": settling.undo,
    "confirm_schedule": digests.confirm,
    "remove_schedule": digests.remove,
}

log = logging.getLogger(__name__)


async def interact(services: Services, payload: str) -> None:
    did = Interaction.model_validate_json(payload)
    ledger = await Ledger.open(services.store.redis, key("interaction", did.id), EVENT_KEPT)
    if "done" in ledger or did.name not in HANDLERS:
        return
    with bound_contextvars(interaction=did.id, name=did.name):
        try:
            await _handle(services, did, ledger)
        except (Later, RedisError):
            await ledger.put_back()
            raise
    await ledger.write(done="1")


async def _handle(services: Services, did: Interaction, ledger: Ledger) -> None:
    try:
        person, _ = await services.access.admit(did.user, did.channel, shared=did.shared)
        if ledger.crashes >= CRASHES:
            raise Denied(FAILURE)
        visit = Visit(services, did, person, ledger)
        await HANDLERS[did.name](visit)
        if not did.channel and did.name not in ("home", "flag_form"):  # A button in the Home tab.
            await home.publish(visit)
    except Denied as refusal:
        await _refuse(services, did, str(refusal))
    except Refused as error:
        log.warning("Slack refused: %s", error.code)
        services.telemetry.error("slack")
        await _refuse(services, did, NOT_TAKEN.format(code=error.code))
    except (Later, RedisError, Superseded):
        raise
    except Exception:
        log.exception("The interaction failed")
        services.telemetry.error("internal")
        await _refuse(services, did, FAILURE)


async def _refuse(services: Services, did: Interaction, words: str) -> None:
    if not words or did.removed:
        return
    if did.name == "reaction" and not await reactions.run_reacted_to(services.store.runs, did):
        return
    with suppress(Refused):  # There is then no way left to reach them.
        if did.name == "home":
            await home.publish_refusal(services.slack, did.user, words)
        else:
            await tell(services.slack, did, words)
