from feedback.ranking import BEST
from memoryhub.core.api.fields import Id, Items, Number, Text, Time, WholeNumber
from memoryhub.core.api.pages import PageQuery
from memoryhub.core.api.validation import Strict
from memoryhub.core.ids import ID_OR_EVERYONE
from memoryhub.core.limits import MAX_BATCH, MAX_NAME


class NewTrajectory(Strict):
    conflict_title = Text(help_text="The situation. Queries are compared with this.")
    route_taken = Text(help_text="What was decided.")
    total_reward = Number(help_text="Below the world's threshold, the trajectory is not kept.")
    metrics_diff_str = Text(required=False, allow_blank=True, help_text="What changed, in the game's own words.")
    reasoning = Text(required=False, allow_blank=True)
    episode_id = Id(required=False, help_text="Makes a retry safe. Generated when absent.")
    player = Id(required=False, help_text="Only this player's queries see it.")


class ImportedTrajectory(NewTrajectory):
    episode_id = Id()
    created_at = Time(required=False)


class NewLink(Strict):
    episode_id = Id()
    player = Id(required=False, help_text="Whose answer it is.")


class NewFeedback(NewLink):
    overall_effectiveness = WholeNumber(0, BEST)
    domains_improved = Items(Text(MAX_NAME), required=False)
    domains_worsened = Items(Text(MAX_NAME), required=False)
    unexpected_effects = Text(required=False, allow_blank=True)
    resolution_time_hours = Number(min_value=0, required=False)


class ImportedFeedback(NewFeedback):
    answer_id = Id()
    created_at = Time(required=False)
    updated_at = Time(required=False)


class Search(Strict):
    n_results = WholeNumber(1, MAX_BATCH, default=3)
    player = Id(ID_OR_EVERYONE, required=False, help_text='Adds this player\'s to those without a player. "*": all.')


class TrajectorySearch(Search):
    conflict_description = Text()


class FeedbackSearch(Search):
    text = Text()


class FeedbackPage(PageQuery):
    episode_id = Id(required=False, help_text="Only the answers on this episode.")
    player = Id(required=False, help_text="Only this player's answers.")
