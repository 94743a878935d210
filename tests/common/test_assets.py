from lexloom.common.assets import MIGRATION_DIRECTORY, STATIC_DIRECTORY, TEMPLATE_DIRECTORY


def test_asset_directories_are_found_in_an_editable_install():
    assert (TEMPLATE_DIRECTORY / "base.html").is_file()
    assert (STATIC_DIRECTORY / "logo.svg").is_file()
    assert (MIGRATION_DIRECTORY / "env.py").is_file()
