"""Adaptive's constants. Those of a source's line are in `calibration`."""

# Lookalikes. Distances are mean squared differences of z-scores, so two random sources lie about 2 apart.
MOST_GROUPS = 16
GROUP_RADIUS = 0.15  # a source further than this from every landmark becomes one
OTHER_CATEGORY = 2.0  # as far apart as two random numbers

# Shrinkage. A prior counts as so many reports.
GROUP_PRIOR = 3.0  # of all sources, for a group
SOURCE_PRIOR = 3.0  # of its lookalikes, for a source
TOPIC_PRIOR = 2.0  # more, for a source known on other topics: little, since one can be exact in one city alone
PAIR_PRIOR = 10.0  # of their lookalikes, for the correlation of two sources
LOOKALIKE_CORRELATION = 0.3  # assumed until errors are seen, so that the first choices are diverse
VOTE_PRIOR = (2.0, 1.0)  # right and wrong answers: a stranger is better than a coin

# Memory.
FADE = 0.99  # of spreads and correlations, so that about the last 100 reports count
GROUP_FADE = 0.997  # slower, since a group that has proved bad is seldom asked again
SCALE_RATE = 0.1  # how quickly the size of an item's errors is followed
LEAN_RATE = 0.2  # how quickly a departure from the peers is followed: an EWMA control chart's usual rate
MOST_QUERIES = 32  # types of query that are told apart on one item
MOST_PAIRED = 128  # sources whose correlations are kept, since pairs cost the square
WINDOW = 300  # questions on which the stacking weights are fitted
HISTORY = 30  # truths that give the usual level
RECENT = 8  # errors that give the recent bias

# Selection.
OPTIMISM = 1.2  # a log spread is taken to be this ÷ √(reports + 1) lower than it seems
TEAM = 5  # with fewer reports than this, a trial risks more and the scale is less sure, so both go slower
DIVERSITY = 0.5  # the power of (1 - correlation) that discounts a source; under 1, as correlations are noisy
SAME = 0.98  # the highest correlation believed, so that copies can still be ranked
RETRY = 0.05  # the chance of giving a faulty or leaning source another try

# Fusion.
FEWEST_PEERS = 3  # of two reports that differ, neither can be blamed
WILD = 30.0  # typical errors from the median: beyond this no record, however good, gets a report heard
RIDGE = 0.3  # added to the correlations' eigenvalues, which keeps least squares from extreme weights
LONGEST_PULL = 6.0  # mean errors, that history may move an estimate

# Stacking.
STACK_PRIOR = 0.5  # questions, that the first weights count as: just enough to make the fit unique
CHANCE = 5.0  # mean errors: a fit that saves this much in all could be luck, and is half believed
POOLED = 30.0  # questions, that all items together count as in one item's weights
HUBER = 0.3  # errors under this share of the mean count by their square, which steadies the fit
REFIT_EVERY = 8  # truths
REFIT_STEPS = 3  # of reweighted least squares
