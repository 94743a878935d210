"""Tests in this directory start from two projects that contain every kind of user data."""

import shutil
from contextlib import closing

import pytest

from lexloom.storage.database import Store
from tests.fixtures.populated_projects import create_populated_directory, create_user_client


@pytest.fixture(scope="session")
def populated_data_directory(tmp_path_factory):
    return create_populated_directory(tmp_path_factory.mktemp("populated"))


@pytest.fixture
def store(populated_data_directory, tmp_path):
    with closing(Store(shutil.copytree(populated_data_directory, tmp_path / "data"))) as store:
        yield store


@pytest.fixture
def project_id():
    return 1


@pytest.fixture
def non_member(application):
    return create_user_client(application, "Stranger")
