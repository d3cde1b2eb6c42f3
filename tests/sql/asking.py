"""Small tables, and the SQL tool over them."""

from datetime import date

from agent.campaigns import Warehouse
from agent.files import File
from agent.sql.running import SqlRunner
from agent.tools.context import Context
from agent.tools.sql import query_sql

ADS = """Campaign report
Day,Campaign,Currency code,Cost,Conv. value,Clicks,Impr.,Budget,\
Bid strategy type,Search impr. share,CTR
2026-03-02,Brand,USD,100.00,400.00,50,"1,000","1,500.50",Target CPA,45.5%,5.00%
2026-03-03,Brand,USD,120.00,300.00,60,"2,000","1,500.50",Target CPA,< 10%,3.00%
2026-03-03,Generic,USD,80.00,40.00,30,"3,000",200,Manual CPC, --,1.00%
,Total: Account,USD,300.00,740.00,140,"6,000", --, --,30%,2.33%
"""


def file(name, text, kind="campaigns"):
    return File.of(kind, name, text if isinstance(text, bytes) else text.encode())


def load(*files, **texts):
    data = Warehouse(None).update([*files, *(file(f"{n}.csv", text) for n, text in texts.items())])
    assert not data.skipped
    return data


async def found(data, sql, runner=None, asker="", **arguments):
    context = Context(None, data, date(2026, 3, 9), asker=asker, sql=runner or SqlRunner())
    return await query_sql.run(context, {"sql": sql, **arguments})


async def source(data, sql, **arguments):
    return (await found(data, sql, **arguments)).sources[0]


async def rows(data, sql):
    result = await source(data, sql)
    return [
        tuple(v for k, v in row.items() if k != "currency") for row in result.rows + result.rest
    ]
