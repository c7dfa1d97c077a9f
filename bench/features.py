"""What the survey times, as the keys of a job. Features name only the columns that every shape of data has."""

from dataclasses import dataclass, field
from typing import Any

Keys = dict[str, Any]

WIDTHS = {"id": 10, "account": 14, "payee": 30, "region": 3, "branch": 4, "amount": 12, "currency": 3, "due": 10}
WIDTHS |= {"created_at": 19, "status": 8, "reference": 12}
FIXED_FIELDS: list[Keys] = [{"name": name, "width": width} for name, width in WIDTHS.items()]
PACKED = {"width": 7, "scale": 2, "usage": "packed"}
EBCDIC_FIELDS = [each | PACKED if each["name"] == "amount" else each for each in FIXED_FIELDS]

FORMATS: dict[str, Keys] = {
    "CSV": {"path": "out.csv"},
    "Fixed": {"path": "out.txt", "format": "fixed", "columns": FIXED_FIELDS},
    "EBCDIC": {"path": "out.dat", "format": "fixed", "encoding": "cp037", "line_end": "none", "columns": EBCDIC_FIELDS},
    "XML": {"path": "out.xml"},
    "JSON lines": {"path": "out.jsonl"},
    "XLSX": {"path": "out.xlsx"},
}


@dataclass(frozen=True)
class Feature:
    export: Keys
    source: Keys = field(default_factory=dict)


def record(*fields: str) -> list[Keys]:
    return [{"fields": list(fields)}]


TOTALS = record("count(*)", "sum(amount)")
SOME = ["account", "region", "currency"]
RULES = [{"when": "amount < 0", "path": "a.csv"}, {"when": "currency = 'EUR'", "path": "b.csv", "else_path": "c.csv"}]
REJECTS = {"on_error": "reject", "rejects": "rejects.csv", "max_rejects": 10**9}

FEATURES = {
    "Plain": Feature({}),
    "Copied records": Feature({"format": "source"}),
    "All quoted": Feature({"quote": "all"}),
    "Excel dialect": Feature({"dialect": "excel"}),
    "MySQL dialect": Feature({"dialect": "mysql"}),
    "XML": Feature({"path": "out.xml"}),
    "XML attributes": Feature({"path": "out.xml", "xml_style": "attributes"}),
    "JSON lines": Feature({"path": "out.jsonl"}),
    "UTF-16": Feature({"encoding": "utf-16"}),
    "GB18030": Feature({"encoding": "gb18030"}),
    "Transliterated ASCII": Feature({"encoding": "ascii", "transliterate": True}),
    "gzip": Feature({"path": "out.csv.gz"}),
    "zstd": Feature({"path": "out.csv.zst"}),
    "Typed column": Feature({}, {"types": {"amount": "decimal"}}),
    "`null_if`": Feature({}, {"null_if": ["n/a"]}),
    "`skip_last`": Feature({}, {"skip_last": 1}),
    "`control`": Feature({}, {"control": {"when": "amount < 0"}}),
    "Mask": Feature({"columns": [*SOME, {"name": "amount", "format": "#,##0.00"}]}),
    "Expressions": Feature({"columns": ["lower(account)", "region || branch", "round(amount * 1.2, 2)"]}),
    "Pattern": Feature({"filter": "account ~ '[0-4]7$'"}),
    "`row_number()`": Feature({"columns": ["row_number()", *SOME, "amount"]}),
    "Extra records": Feature({"extra": record("account", "amount")}),
    "Trailer totals": Feature({"trailer": TOTALS}),
    "Header totals": Feature({"header": TOTALS}),
    "Distinct count": Feature({"trailer": record("count(distinct account)")}),
    "Sort by text": Feature({"order": "account"}),
    "Sort by number": Feature({"order": "amount desc"}),
    "Top 100": Feature({"order": "amount desc", "limit": 100}),
    "50 groups": Feature({"group": [{"by": ["region"], "trailer": TOTALS}]}),
    "A group a row": Feature({"group": [{"by": ["account"], "header": TOTALS}]}),
    "Children": Feature({"child": [{"source": "rows", "on": {"account": "account"}, "columns": ["amount"]}]}),
    "Split": Feature({"path": "{region}.csv"}),
    "Split, gzip": Feature({"path": "{branch}.csv.gz"}),
    "Rules": Feature({"rule": RULES}),
    "`max_rows`": Feature({"max_rows": 50_000, "trailer": TOTALS}),
    "`max_bytes`": Feature({"max_bytes": "10M", "trailer": TOTALS}),
    "`parts`": Feature({"parts": 8}),
    "5% rejected": Feature(REJECTS, {"check": [{"that": "amount >= 0"}]}),
    "Manifest": Feature({"manifest": "manifest.json"}),
    "`drop_empty_columns`": Feature({"drop_empty_columns": True}),
    "Delivery to a folder": Feature({"deliver": [{"to": "bank"}]}),
}
