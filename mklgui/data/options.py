"""The choices behind a reading. The dialog's form and the command line's options derive from them."""

from collections.abc import Iterable
from typing import Literal

from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec, setting


class ReadOptions(Spec):
    """Every choice is made from the file unless it is given here."""

    column: str = setting("", "Column", "The series to read: a name, or a number from 1.")
    sheet: str = setting(
        "",
        "Sheet",
        "The sheet of a workbook, or a variable or group of a MATLAB, HDF5 or TDMS file. "
        "With all, each sheet is a recording.",
    )
    member: str = setting("", "Packed file", "The file in a zip archive. With all, each file is a recording.")
    layout: Literal["auto", "columns", "rows", "across", "table"] = setting(
        "auto",
        "Layout",
        "Whether each series runs down a column or along a row, or one series runs across each row in turn, "
        "as in a year-by-month grid. A table has no time: its rows stay as they are.",
        labels=("Automatic", "Series in columns", "Series in rows", "One series, row by row", "Plain table"),
    )
    group: str = setting(
        "",
        "Group",
        "Which of several stacked series to read, such as site=North. "
        "With all, each is a recording of one system. With none, the rows are one series.",
    )
    constants: str = setting(
        "",
        "Constants",
        "A number for each recording, which becomes a column, as in voltage=1.5;2;2.5. "
        "Several may follow each other, after semicolons.",
    )
    time: str = setting(
        "", "Time", "The column that holds the time, several such as year,month,day, or none."
    )
    date_order: Literal["auto", "dmy", "mdy", "ymd"] = setting(
        "auto",
        "Date order",
        "The order of day, month and year in dates such as 01/02/03.",
        labels=("Automatic", "Day, month, year", "Month, day, year", "Year, month, day"),
    )
    spacing: Literal["auto", "resample", "rows"] = setting(
        "auto",
        "Spacing",
        "Times decide the spacing, and absent rows are gaps. Uneven times can be resampled to an even step, "
        "or ignored, so that each row is one step.",
        labels=("From the times", "Resample by time", "One step per row"),
    )
    step: str = setting(
        "",
        "Step",
        "The time between values, such as 0.01, 10 min or 1 month. "
        "A file that has times is resampled to it, if it is no finer than they are.",
    )
    repeats: Literal["auto", "mean", "first", "last"] = setting(
        "auto",
        "Repeats",
        "What to keep where rows have the same time but different values.",
        labels=("Ask", "Their mean", "The first", "The last"),
    )
    clock_change: Literal["auto", "undo", "gap"] = setting(
        "auto",
        "Clock change",
        "Whether an hour that is absent on a Sunday night in spring is daylight saving, or a gap.",
        labels=("Automatic", "Daylight saving", "A gap"),
    )
    limits: Literal["auto", "limit", "half", "missing"] = setting(
        "auto",
        "Past a limit",
        "What a cell such as <0.1 stands for. Taking many as missing drops just the extreme values.",
        labels=("Automatic", "The limit", "Half a lower limit", "A missing value"),
    )
    missing: str = setting(
        "",
        "Missing",
        "The marks that stand for a missing value, separated by semicolons, such as -1;off. "
        "With none, even -999 is a value; with all, any cell that is not a number is missing.",
    )
    separator: Literal["auto", "comma", "semicolon", "tab", "bar", "space", "none"] = setting(
        "auto",
        "Separator",
        "What stands between the cells of a line.",
        labels=("Automatic", "Comma", "Semicolon", "Tab", "Vertical bar", "Spaces", "None: one column"),
    )
    decimal: Literal["auto", "point", "comma"] = setting(
        "auto",
        "Decimal",
        "The decimal mark: a point as in 1,234.5, or a comma as in 1.234,5.",
        labels=("Automatic", "Point", "Comma"),
    )
    encoding: str = setting("", "Encoding", "The text encoding, such as utf-8, cp1250 or gb18030.")
    header_line: int | None = setting(
        None, "Header line", "The line that names the columns, or 0 for none.", ge=0, labels=("Automatic",)
    )
    first_line: int | None = setting(
        None, "First line", "The first line of data, counted from 1.", ge=1, labels=("Automatic",)
    )
    last_line: int | None = setting(
        None, "Last line", "The last line of data, counted from 1.", ge=1, labels=("Automatic",)
    )
    blank_lines: Literal["auto", "skip", "gap"] = setting(
        "auto",
        "Blank lines",
        "Whether a blank line among rows that have no time is skipped, or is a missing value.",
        labels=("Automatic", "Skip", "Missing values"),
    )

    @property
    def marks(self) -> list[str]:
        """Those given as `missing`."""
        return [mark.strip() for mark in self.missing.split(";") if mark.strip()]


class FileOrigin(Spec):
    type: Literal["file"] = "file"
    file_name: str
    """Without its folder, so that a shared session does not reveal it."""
    options: ReadOptions = ReadOptions()


class Ambiguous(Refusal):
    """The file can be read in several ways. Giving `setting` one of `choices` settles it."""

    def __init__(self, cause: str, setting: str | None = None, choices: Iterable[str] = ()) -> None:
        super().__init__(cause, setting)
        self.choices = tuple(choices)
