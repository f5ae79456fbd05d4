from gamemem.games.revisions import GameRef, changing
from gamemem.games.saves import apply_restore, get_save
from gamemem.models import Game
from npc.proposals.services import undo_proposals


def restore_game(ref: GameRef, save_name: str) -> Game:
    """Journal, bank, encounters and proposals together. Every other save can still be restored."""
    with changing(ref, create=False) as change:
        save = get_save(change.game, save_name)
        apply_restore(change, save)
        undo_proposals(save)
    return change.game
