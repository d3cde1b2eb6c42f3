"""Brings a connector's data into the store. A sync that fails keeps the last good data."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

from redis import RedisError

from agent.connectors import Connector, ConnectorError
from agent.files import UnreadableFile
from agent.library import Stock
from bot.store import Store
from bot.store.base import THREAD_KEPT, key
from bot.store.ledger import Ledger, Superseded

CRASHES = 3
CRASHES_KEPT = timedelta(hours=1)
OLD_SECONDS = 24 * 3600
DIED = "The worker died each time that it tried. Is it short of memory?"
UNEXPECTED = "The last sync failed unexpectedly. The logs have the cause."

log = logging.getLogger(__name__)


async def sync(store: Store, connector: Connector) -> None:
    ledger = await Ledger.open(store.redis, key("sync", connector.name), CRASHES_KEPT)
    try:
        if error := DIED if ledger.crashes >= CRASHES else await _refresh(store, connector):
            log.warning("%s could not be synced: %s", connector.title, error)
            await store.files.sync_failed(connector.name, connector.title, error)
    except RedisError:
        await ledger.put_back()
        raise
    with suppress(Superseded):  # `footnote sync` and a worker may be at it together.
        await ledger.write(crashes="0")


async def _refresh(store: Store, connector: Connector) -> str:
    """Why it failed, if it did."""
    try:
        file = await connector.fetch(await store.files.last_synced(connector.name), date.today())
        await store.files.synced(connector.name, connector.title, file)
    except (ConnectorError, UnreadableFile) as error:
        return str(error)
    except RedisError:
        raise
    except Exception:
        log.exception("Syncing %s failed", connector.title)
        return UNEXPECTED
    return ""


async def due(store: Store, connectors: Sequence[Connector], minutes: float) -> list[Connector]:
    """It also drops the data of sources that nobody has had configured for a month."""
    states, now = await store.files.syncs(), time.time()
    for name in states.keys() - {connector.name for connector in connectors}:
        if now - states[name].tried > THREAD_KEPT.total_seconds():
            await store.files.forget_sync(name, states[name])
    return [
        connector
        for connector in connectors
        if connector.name not in states or now - states[connector.name].tried >= minutes * 60
    ]


async def stock(store: Store, connectors: Sequence[Connector]) -> Stock:
    """The uploads, synced data and admins' settlements, and what answers should say of them."""
    files, caveats = await store.files.uploads(), []
    states = await store.files.syncs() if connectors else {}
    for connector in connectors:
        if not (state := states.get(connector.name)):
            caveats.append(f"{connector.title} has not been synced yet.")
            continue
        files += [state.file] if state.file else []
        if state.error or not state.file or time.time() - state.file.at > OLD_SECONDS:
            caveats.append(state.describe())
    return Stock(store.files.opened(files) + await store.settlements.files(), tuple(caveats))
