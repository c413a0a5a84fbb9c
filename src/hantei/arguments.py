"""The arguments that the public functions share, as `help()` shows them."""

COLUMNS = {
    "y_true": "The true labels, or a 0/1 matrix with a column for each label.",
    "y_pred": "The predicted labels.",
    "y_score": "The positive class's scores, or a column for each class.",
    "data": (
        "A frame, a dict of columns, a path, a glob, a folder, a list of paths or a `File`.\n"
        "The other columns are then names. In files, those with usual names need not be given."
    ),
    "sample_weight": "Each row's importance. Scaling all weights changes nothing.",
    "count": "How many rows each row stands for.",
    "cluster": "What makes rows depend on each other, such as the patient or the lot.",
    "unit": "What several rows are about, such as the part in each image. A unit is judged once.",
    "truth_data": "Another table or file that holds the truth, joined to `data` by `id`.",
    "id": "The column that names each row, in lists of mistakes, for `truth_data` and across runs.",
    "fold": "The fold of a cross-validation in which each row was predicted.",
    "run": "The training, or the repeat of a cross-validation, that answered each row. Give `id`.",
    "find_slices": "Search the other columns of `data`, alone and in pairs, for weak slices.",
    "truth_id": "That column in `truth_data`, if it has another name there.",
    "by": "A column whose groups are evaluated apart. Several go in a dict, a frame or a list.",
}

OPTIONS = {
    "pos_label": "The positive class. It is inferred only for well-known pairs such as 0/1.",
    "neg_label": "The negative class. Every other is then positive, and is a slice of the truth.",
    "review_from": "Scores from this up to the threshold decide nothing, and go to a person.",
    "every": (
        'The period of a `by` column of dates: "hour", "day", "week", "month" or "year". By\n'
        "default the shortest that gives at most 40."
    ),
    "terms": 'Reports\' words: "ml", "inspection" or "clinical". By default the labels choose.',
    "labels": "Every class, in the order to show them and of unnamed score columns.",
    "threshold": "Scores at or above it are positive. 0.5 by default if all lie in [0, 1].",
    "lower_is_positive": "Scores at or below the threshold are positive instead.",
    "task": (
        '"multiclass" or "multilabel" for one-hot truth; "binary" for one class against\nthe rest.'
    ),
    "logits": (
        "The scores are logits. Their sigmoid or softmax gives the probabilities, and a\n"
        "threshold is a probability."
    ),
    "class_names": "A list or a dict that names classes which the input numbers.",
    "class_axis": "Which axis of the scores runs over the classes, where the shapes leave it open.",
    "ignore": "Leave out, and count, the rows with this truth, such as -100. Or a list of such.",
    "only": (
        "Compute and keep just what these metrics need. Unless one ranks the scores, a\n"
        "stream's memory then stays level."
    ),
    "abstain": (
        'Predictions that decide nothing: one, or a list. "*" is any that is no class of the\n'
        "truth, or is missing. Their rows stay in the denominators."
    ),
    "prevalence": (
        "The share of positives in real use, to which precision, NPV, accuracy and F\nare adjusted."
    ),
    "confidence": "The level of the intervals.",
    "intervals": (
        '"safe" holds on small samples, "classic" is what papers print, "bootstrap"\n'
        'resamples, and "none" leaves them out.'
    ),
    "missing": (
        '"drop" leaves out rows with a missing value, and counts them. "sampled" says that the\n'
        "truth was checked on a random sample within each prediction. A list may have both."
    ),
    "seed": "For intervals that come from random draws.",
    "metrics": 'More metrics for reports to list, such as "f2".',
    "calibration": "Also report whether the probabilities can be trusted.",
    "bins": "Into how many quantiles a numeric `by` of over 30 values is cut. 0 keeps them apart.",
}

VIEW = {
    "lang": '"en" or "ja". By default, the language of the locale.',
    "rows": 'What the rows of the confusion matrix hold: "truth" or "predicted".',
    "explain": "Add each formula with your numbers in it.",
    "full": "Show every metric, class and slice, not only the main ones.",
    "backend": '"polars", "pandas" or "pyarrow". By default, the first of them that is installed.',
}

FIGURE = {
    "result": (
        "What `evaluate`, `compare` or `choose_threshold` returned, or a dict of\n"
        "evaluations by name."
    ),
    "ax": "The Axes to draw on. By default, those of a new figure.",
    "lang": VIEW["lang"],
}
