"""The numbers that decide between models, each with its reason.

A *cost* is the negative log evidence of each value, which is about the log of the one-step error in standard
deviations. A *loss* is a held-out run's mean log of its running error. So 0.1 of either is a tenth
of the error.
"""

# How much of the series is used.

MOST_ROWS = 20_000
"""After any thinning. More would add little to the 2,000 windows that a machine keeps."""
TUNING_ROWS = 1000
"""Widths are learned on the latest of these. Each step is a Cholesky factor and an inverse of this size."""
RACING_WINDOWS = 1000
"""Each machine keeps this many while they compete. The winner's 2,000 take six times as long to fit."""
MOST_COUPLED = 1200
"""Cleaning couples the channels, so its size is rows times channels."""

# Thinning.

FEWEST_THINNED = 700
"""A series is thinned only while this many rows are left."""
SMALL_STEP, SMALL_BEND = 0.35, 0.3
"""It is thinned while a step is under this many deviations, and its change under this share of its square."""

# The pilot fits.

LAG_PRICE = 0.003
"""In cost, for each lag. Past the embedding dimension the evidence is flat, and short windows steadier."""
CLEAR_EVIDENCE = 0.02
"""The fall in cost that a symmetry, or noise in the inputs, must bring. Over 600 rows it is odds of e¹²."""
PRECISE_COST = -9.0
"""Below this, errors are under 1e-4 and the ridge alone deals with any noise."""
NOISE_BELOW_ERROR = 2.5
"""Noise also soaks up some of a model's own error, but then its log is this far under the cost."""

SMOOTH_ROWS, FAR_BACK_GAIN = 1.5, 0.1
"""Lags are set apart only where the series takes this many rows to move by its spread, and a first try gains
this much. On a relaxation oscillator it gained 0.4, and forecasts then lasted eight times as long."""

# Series with no noise.

EXACT_BASELINE = 1e-7
"""A baseline whose free runs keep errors this small makes the kernel search needless."""
ROUNDING_COST, ROUNDING_LOSS = -30.0, -15.0
"""A polynomial with errors this small, about 1e-13, leaves nothing to search for. Nor do such close runs."""
CHEBYSHEV_LAG_PRICE = 0.1
"""In cost, for each lag. Each one multiplies the ways in which a polynomial can leave the attractor."""
CHEBYSHEV_HOPELESS = 2.0
"""Chebyshev fits whose cost is this far above the kernels' add nothing to a fusion."""
FAR_AHEAD = 5.0
"""Where they lead by this much, the other kernels only steady them, and one window will do."""

# Series with noise.

RACING_ROWS, FINAL_CLEANINGS = 500, 3
"""Ways of cleaning are learned on the latest rows, and only the likeliest few go on to the rest."""
NEARLY_AS_LIKELY, MOST_CLEANERS = 0.1, 3
"""Cleanings within this cost of the best are averaged, which is cleaner than any one of them."""
HOPELESS_WINDOWS = 0.3
"""Where two machines on the raw series lose this much to those on the cleaned one, no more are tried."""
EQUATIONS_LEAD = 0.2
"""Equations that lead machines on one rough cleaning by this much need no finer rival, which gains less."""
EQUATIONS_MISFIT, ROUGH_FIT = 1.2, 3e-3
"""Equations must follow the series within this many one-step errors of a window, or this many deviations:
even the right ones can be that far out until they are integrated finely."""

# What is added to a held-out loss, for how much the trial owes to having seen its blocks.

CLEANING_OPTIMISM = 1.5
"""For each effective parameter a value. Cleaning uses every row, so machines glimpse held-out blocks."""
ENSEMBLE_CREDIT = 0.03
"""For each e-fold of members. The best of many single machines owes more of its lead to luck."""
EQUATIONS_OPTIMISM = -0.1
"""Less than their rival's, which is the best of many trials whose widths were learned from every block."""
SEARCH_HANDICAP, DRIFT_HANDICAP = 0.06, 0.18
"""Against the baselines, for the same reason. A block has training rows on both sides, which flatters kernels
most where the level drifts."""

# The winner.

LOST_ERROR, BEYOND_LOST = 0.8, 1.5
"""Runs are judged only this many times as far as the first trial stays within so many deviations. Lost runs
tell candidates apart by luck."""
LEAST_GAIN, LEAST_GAIN_ROWS = 0.02, 10
"""A method must beat a simpler one by this loss, plus this over the number of rows."""
BASELINE_ERRORS, SEARCH_ERRORS = 1.0, 1.5
"""And by this many standard errors over the blocks: more for the search, which tries far more."""
SAFE_LEAD = 0.2
"""Tuning an SVR is slow, so it joins the baselines only where the kernels lead the rest by less."""

# Series that are partly chance.

CLEAN_ERROR = 3e-3
"""Where a first look misses the next value by less, in deviations, the methods for chance are not tried."""
SIGN_OF_A_RULE = 0.3
"""The deterministic search goes on only where a kernel's first steps beat every linear method's by this.
Chaos under 20% noise gives twice as much, and breathing or a worm's posture half."""
SKEW, STRONG_SKEW = 1.3, 2.5
"""The upper tail's length over the lower's, from which a root is tried, and then a logarithm before none."""
GROWTH, LEAST_RATIO = 1.5, 3.0
"""The greatest value over the least, from which they are tried on a drifting series, and on a skewed one.
Over a narrower range they are nearly straight lines."""

# The pool. Its losses are logs of the CRPS.

OUTRIGHT_LEAD = 0.25
"""An ensemble whose runs lead by this much is used alone: the others' errors would swamp its own."""
POOL_TOLERANCE = 0.03
"""Shares fall as a normal curve in the loss, whose width is this plus its standard error. Shares that are
fitted to the held-out runs follow their luck, and do worse."""
MOST_POOLED, LEAST_SHARE = 8, 0.04
"""More members gain nothing, and each costs time in every forecast."""
POOL_HANDICAP = 0.02
"""For an ensemble, which is the best of many."""
TIME_KERNEL_ROWS, TIME_KERNEL_OPTIMISM = 20.0, 0.154
"""The first over the rows, and at most the second. Their dozen weights and periods have seen the blocks."""
PLAIN_GAP, PLAIN_DOUBT = 0.01, 0.04
"""The last value or the mean is used alone if it is within this loss of the best, plus
a standard error of at most this. Then there is nothing to find, and a pool would only invent swings."""
PLAIN_ROWS = 6.0
"""Over the number of rows, this is added to that, and to an ensemble's handicap: few rows mean more luck."""

# Known inputs.

MOST_UNSCREENED_INPUTS = 6
"""Of more inputs than this, only those that the screening picks are tried."""
MOST_DRIVEN_CHANNELS = 6
"""A driven machine's weights grow as the square of the channels."""
FEWEST_DRIVEN_ROWS = 60
"""Fewer would be followed too closely by its weights. Learning its metric takes three times as many."""
LONGEST_DEAD_TIME = 100
INPUT_GAIN, INPUT_ERRORS = 0.03, 2.0
"""The fall in loss that an input must bring unless the screening picked it, and in standard errors over the
blocks, which overlap."""
ROUGH_WITH_INPUTS = 0.15
"""A one-step error, in deviations, that leaves no rule for the slow search to refine."""
FOLLOWS_INPUTS = 0.3
"""Where long runs stay within this many deviations, the inputs set the course, not chaos or chance."""
POOLING_GAIN = 0.02
"""The fall in loss that a pool must bring over its best member, and that must over a linear baseline."""
POOLING_ROUNDS = 6
