from lexloom.services.archives.layout import list_archived_tables
from lexloom.services.projects.mirroring import MIRROR_STEPS


def test_every_archived_table_with_a_side_column_is_mirrored():
    sided_tables = {
        table.name
        for table in list_archived_tables()
        if any({"source", "target", "side"} & set(column.name.split("_")) for column in table.columns)
    }
    assert "pairs" in sided_tables
    assert sided_tables <= {step.table_name for step in MIRROR_STEPS}
