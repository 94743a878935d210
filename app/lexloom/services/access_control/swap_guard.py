"""Reject requests that would see a partial swap of a project's languages, or that refer to the earlier sides."""

from lexloom.common.errors import ConflictError
from lexloom.storage.tables.projects import Project


class SwapInProgressError(ConflictError):
    def __init__(self, project_id: int) -> None:
        super().__init__("This project's languages are being swapped. Try again when that has finished.")
        self.project_id = project_id


def check_not_swapping(project: Project) -> None:
    if project.swap_checkpoint is not None:
        raise SwapInProgressError(project.id)


def check_swap_count(expected_count: int, current_count: int) -> None:
    if expected_count != current_count:
        raise ConflictError(
            "This project's languages have been swapped, or their profiles changed, since you opened this page, "
            "so nothing was saved. Reload the page."
        )
