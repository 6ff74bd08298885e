"""The parts of a study, as the reader sees them."""

import pandas as pd

from tidy_lab.workbench import plots
from tidy_lab.workbench.advice import advise, live_code
from tidy_lab.workbench.contest import FEWEST_TRUTHS, LIST, Contest
from tidy_lab.workbench.inventory import what_is_missing, what_was_read
from tidy_lab.workbench.page import Answer, Code, Part, Picture, Section
from tidy_lab.workbench.study import Study
from tidy_lab.workbench.wording import MOST_NAMED, counted, listed, round_name


def overview(study: Study) -> Section:
    return Section("What was read", [Code(study.origin), what_was_read(study.panel), *what_is_missing(study.panel)])


def sources(study: Study) -> Section:
    level = "the truth" if study.has_truth else "each round's median, for want of a truth"
    words = (
        f"Gaps from {level}, in the reports' units. A bias can be calibrated away; the spread is what remains. "
        "Colours are the groups of the next section, and grey sources, of group 0, stand alone."
    )
    picture = Picture.of(plots.plot_sources(study), "Each source's bias and spread")
    return Section("Each source's bias and spread", [words, picture, study.behaviour.sort_values("mean_gap")])


def groups(study: Study) -> Section:
    grouping, table = study.grouping, study.groups
    words = "Similarity is the correlation of two sources' deviations from the consensus"
    if grouping.by_features and grouping.explanation:
        words += f", here as predicted from {listed(grouping.explanation.leading)}"
    found = f"{counted(len(table), 'group')} stood" if len(table) else "No group stood"
    parts: list[Part] = [f"{words}. {found} out from chance. Grey branches could not be confirmed as groups."]
    if grouping.agreement.evidence.any():
        parts.append(Picture.of(plots.plot_groups(study), "The dendrogram of the sources"))
    else:
        parts = ["No groups can be found: the sources are too few, share too few rounds, or never differ."]
    if len(table):
        parts += [table, "A group's worth is the number of independent sources that would do as well as all of it."]
    return Section("Groups", parts)


def features(study: Study) -> Section:
    explanation = study.grouping.explanation
    parts: list[Part]
    if not study.panel.features.names:
        parts = ["No features were given. A sources table, with a column for the model or the site, could say why."]
    elif explanation is None:
        parts = ["Too few pairs of sources were compared to learn what explains their agreement."]
    elif not explanation.leading:
        parts = ["No feature predicts which sources agree, when tried on sources that it was not learnt from."]
    else:
        parts = [
            f"For sources that they were not learnt from, the features predict {explanation.explained:.0%} of the "
            f"variance in agreement, chiefly through {listed(explanation.leading)}.",
            Picture.of(plots.plot_features(explanation.importance), "The features that explain agreement"),
        ]
    return Section("What explains agreement", parts)


def errors(study: Study) -> Section:
    title, contest = "Error against budget", study.contest
    if contest is None:
        return Section(title, [f"Errors cannot be judged without a truth in at least {FEWEST_TRUTHS} rounds."])
    budget = study.budgets[-1] if contest.choice is None else contest.choice["budget"]
    parts: list[Part] = [
        f"Judged on {counted(len(contest.later), 'round')}, from round "
        f"{round_name(study.panel.rounds[contest.later[0]])} on. A short list is fixed. The strategies choose anew in "
        "each round, and know who can answer. "
        "Bands show only how much the seeds differ.",
        Picture.of(plots.plot_budgets(contest), "Each method's error against the budget"),
        "Other rounds would give other errors. The 95% intervals below allow for that, and hold for all methods and "
        "budgets together. Only a line that is clear of zero shows a real difference.",
        Picture.of(plots.plot_differences(contest.results, budget), "Each method against the mean of all"),
        "In the table, mae is the mean absolute error. Difference, low and high compare it with the mean of all.",
        contest.results.sort_values("mae"),
    ]
    return Section(title, parts)


def recommendation(study: Study) -> Section:
    parts: list[Part] = [Answer(*pair) for pair in advise(study).items()]
    if study.keep and study.contest and len(study.contest.advised) > 1:
        words = "The advice takes the cheapest budget that came within 5% of the best in the earlier rounds."
        parts += [Answer("What would another budget buy?", words), _lists_by_budget(study.contest)]
    return Section("Recommendation", [*parts, Answer("How do you run it live?", ""), Code(live_code(study))])


def _lists_by_budget(contest: Contest) -> pd.DataFrame:
    results = contest.results
    rows = results[(results["strategy"] == LIST) & results["budget"].isin(contest.advised)]
    names = [listed(contest.advised[budget], MOST_NAMED) for budget in rows["budget"]]
    table = rows[["budget", "mae", "answered", "against_mean"]].rename(columns={"mae": "error_in_the_test"})
    return table.assign(keep=names)


def all_sections(study: Study) -> list[Section]:
    """The recommendation first, then its grounds."""
    return [section(study) for section in (recommendation, overview, sources, groups, features, errors)]
