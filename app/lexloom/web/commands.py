"""Route dependencies that supply a command, one for each action that writes."""

from typing import Annotated, Any

from fastapi import Depends, Request

from lexloom.services.access_control.commands import AccountCommand, Command
from lexloom.services.access_control.idempotency import IdempotencyKey
from lexloom.services.access_control.permissions import Action, ProjectAccess
from lexloom.web.dependencies import require_action
from lexloom.web.idempotency import claim_idempotency_key

# Resolved before the permission, so that the repeat of a deletion gets the first response and not 404.
_ClaimedKey = Annotated[IdempotencyKey | None, Depends(claim_idempotency_key)]


def _require_command(action: Action) -> Any:
    async def build_command(
        request: Request, key: _ClaimedKey, access: Annotated[ProjectAccess, require_action(action)]
    ) -> Command:
        return Command(request.app.state.store, access, action, key)

    return Depends(build_command)


async def _build_account_command(request: Request, key: _ClaimedKey) -> AccountCommand:
    return AccountCommand(request.app.state.store, request.state.user, key)


ManageAccountCommand = Annotated[AccountCommand, Depends(_build_account_command)]

TranslateCommand = Annotated[Command, _require_command("translate")]
CancelOwnJobsCommand = Annotated[Command, _require_command("cancel_own_jobs")]
EditPairsCommand = Annotated[Command, _require_command("edit_pairs")]
ImportLinksCommand = Annotated[Command, _require_command("import_links")]
EditLexiconCommand = Annotated[Command, _require_command("edit_lexicon")]
ImportDictionariesCommand = Annotated[Command, _require_command("import_dictionaries")]
EditTranslatorCommand = Annotated[Command, _require_command("edit_translator")]
SaveTranslationsCommand = Annotated[Command, _require_command("save_translations")]
RunAlignmentCommand = Annotated[Command, _require_command("run_alignment")]
CompareMethodsCommand = Annotated[Command, _require_command("compare_methods")]
UndoOwnChangesCommand = Annotated[Command, _require_command("undo_own_changes")]
UndoOthersChangesCommand = Annotated[Command, _require_command("undo_others_changes")]
ManageTextCommand = Annotated[Command, _require_command("manage_text")]
RemoveGoldFilesCommand = Annotated[Command, _require_command("remove_gold_files")]
ChangeSettingsCommand = Annotated[Command, _require_command("change_settings")]
ManageTeamCommand = Annotated[Command, _require_command("manage_team")]
PublishLexiconCommand = Annotated[Command, _require_command("publish_lexicon")]
DeleteProjectCommand = Annotated[Command, _require_command("delete_project")]
