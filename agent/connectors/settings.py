"""The connectors' settings, and the connectors that they describe.

A connector's module is imported only once it is configured: the listener reads this table too.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from agent.connectors.connector import Connector, ConnectorError


@dataclass(frozen=True)
class Form:
    """What a setting's value must look like."""

    pattern: str
    wanted: str
    separator: str = r"\s*,[\s,]*"


# An address may hold a comma, so only one that comes before the next address separates.
URL = Form(r"https?://[^\s/?#]+\S*", "an address that starts with https://", r"[,\s]+(?=https?://)")
KEY = Form(r"[!-~]+", "pasted whole, with no spaces or line breaks")
VERSION = Form(r"v\d+(\.\d+)?", "a v and a number")
META_ID = Form(r"(act_)?\d+", "an ad account's number, like act_1234567890")
GOOGLE_ID = Form(r"\d{3}-?\d{3}-?\d{4}", "a customer id, like 123-456-7890")


@dataclass(frozen=True)
class Setting:
    name: str
    meaning: str
    form: Form
    secret: bool = False
    default: str = ""


def _setting(
    name: str, form: Form, meaning: str, *, secret: bool = False, default: str = ""
) -> Setting:
    return Setting(f"FOOTNOTE_{name}", meaning, form, secret, default)


SETTINGS = (
    _setting("META_ACCOUNTS", META_ID, "Meta ad account ids, separated by commas"),
    _setting("META_TOKEN", KEY, "A system user's access token with ads_read", secret=True),
    _setting("META_VERSION", VERSION, "The Marketing API's version", default="v27.0"),
    _setting("META_URL", URL, "The Graph API's address", default="https://graph.facebook.com"),
    _setting("GOOGLE_ADS_ACCOUNTS", GOOGLE_ID, "Google Ads customer ids, separated by commas"),
    _setting("GOOGLE_ADS_CLIENT_ID", KEY, "The OAuth client's id"),
    _setting("GOOGLE_ADS_CLIENT_SECRET", KEY, "The OAuth client's secret", secret=True),
    _setting("GOOGLE_ADS_REFRESH_TOKEN", KEY, "A refresh token for the adwords scope", secret=True),
    _setting("GOOGLE_ADS_MANAGER", GOOGLE_ID, "The manager account's id, if access is through one"),
    _setting("GOOGLE_ADS_VERSION", VERSION, "The Google Ads API's version", default="v26"),
    _setting(
        "GOOGLE_ADS_URL",
        URL,
        "The Google Ads API's address",
        default="https://googleads.googleapis.com",
    ),
    _setting(
        "GOOGLE_ADS_TOKEN_URL",
        URL,
        "Where Google renews tokens",
        default="https://oauth2.googleapis.com/token",
    ),
    # Whoever has a shared sheet's link can read the sheet.
    _setting("SHEETS", URL, "Google Sheet or CSV links, separated by commas", secret=True),
    _setting("ZENDESK_URLS", URL, "Zendesk help center addresses, separated by commas"),
    _setting("ZENDESK_CLIENT_ID", KEY, "An OAuth client's identifier, for restricted articles"),
    _setting("ZENDESK_CLIENT_SECRET", KEY, "That OAuth client's secret", secret=True),
    _setting("SITES", URL, "Help sites or their sitemaps, separated by commas"),
)


def configured(env: Mapping[str, str]) -> list[Connector]:
    """A connector for each account, sheet and site that the settings name."""
    given = _Given(env)
    sources = (_meta, _google_ads, _sheets, _zendesk, _sites)
    connectors = (connector for source in sources for connector in source(given))
    return list({connector.name: connector for connector in connectors}.values())


class _Given:
    """The settings' checked values, by their names without the prefix."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._settings = {s.name.removeprefix("FOOTNOTE_"): s for s in SETTINGS}
        self._values = {
            key: env.get(setting.name, "").strip(", \t\r\n") or setting.default
            for key, setting in self._settings.items()
        }

    def one(self, key: str) -> str:
        return self._values[key] and self._checked(key, self._values[key])

    def each(self, key: str) -> list[str]:
        values = re.split(self._settings[key].form.separator, self._values[key])
        return [self._checked(key, value) for value in values if value]

    def together(self, *keys: str) -> bool:
        """Whether these are set. Some without the others is an error."""
        present = [self._settings[key] for key in keys if self._values[key]]
        missing = [self._settings[key] for key in keys if not self._values[key]]
        if present and missing:
            wanted = "; ".join(f"{setting.name} ({setting.meaning})" for setting in missing)
            raise ConnectorError(f"{present[0].name} is set, so also set {wanted}.")
        return bool(present)

    def _checked(self, key: str, value: str) -> str:
        setting = self._settings[key]
        if not re.fullmatch(setting.form.pattern, value) or (
            setting.form is URL and not _has_host(value)
        ):
            raise ConnectorError(f"A value of {setting.name} must be {setting.form.wanted}.")
        return value


def _has_host(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return bool(parts.hostname) and "," not in str(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _meta(given: _Given) -> Iterator[Connector]:
    if given.together("META_ACCOUNTS", "META_TOKEN"):
        from agent.connectors.meta import Meta

        api = f"{given.one('META_URL').rstrip('/')}/{given.one('META_VERSION')}"
        for account in given.each("META_ACCOUNTS"):
            yield Meta(account.removeprefix("act_"), api, given.one("META_TOKEN"))


def _google_ads(given: _Given) -> Iterator[Connector]:
    credentials = [f"GOOGLE_ADS_{key}" for key in ("CLIENT_ID", "CLIENT_SECRET", "REFRESH_TOKEN")]
    if given.together("GOOGLE_ADS_ACCOUNTS", *credentials):
        from agent.connectors.google_ads import GoogleAds, refresh_grant

        api = f"{given.one('GOOGLE_ADS_URL').rstrip('/')}/{given.one('GOOGLE_ADS_VERSION')}"
        grant = refresh_grant(given.one("GOOGLE_ADS_TOKEN_URL"), *map(given.one, credentials))
        manager = given.one("GOOGLE_ADS_MANAGER").replace("-", "")
        for account in given.each("GOOGLE_ADS_ACCOUNTS"):
            yield GoogleAds(account.replace("-", ""), api, grant, manager)


def _sheets(given: _Given) -> Iterator[Connector]:
    for url in given.each("SHEETS"):
        from agent.connectors.sheet import Sheet

        yield Sheet(url)


def _zendesk(given: _Given) -> Iterator[Connector]:
    urls = given.each("ZENDESK_URLS")
    credentials = None
    if given.together("ZENDESK_CLIENT_ID", "ZENDESK_CLIENT_SECRET"):
        credentials = given.one("ZENDESK_CLIENT_ID"), given.one("ZENDESK_CLIENT_SECRET")
        if len({urlsplit(url).netloc for url in urls}) != 1:
            raise ConnectorError(
                "A Zendesk OAuth client belongs to one Zendesk, so set FOOTNOTE_ZENDESK_URLS to "
                "addresses on that one host. Other help centers can go in FOOTNOTE_SITES."
            )
    for url in urls:
        from agent.connectors.zendesk import Zendesk

        yield Zendesk(url, credentials)


def _sites(given: _Given) -> Iterator[Connector]:
    for url in given.each("SITES"):
        from agent.connectors.site import Site

        yield Site(url)
