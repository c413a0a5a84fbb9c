"""Where its definition is ours: every class occurs, no scores tie, and logits are declared."""

import numpy as np
import pytest

from hantei import Accumulator, evaluate

torch = pytest.importorskip("torch")
tm = pytest.importorskip("torchmetrics.functional.classification")

SHAPES = [(300,), (12, 40), (6, 9, 11), (3, 70, 70), (4, 3, 8, 9)]


def results(truth, answer, role, only, **options):
    """At once and in uneven batches, with and without `only`."""
    for own in (only, None):
        yield evaluate(truth, **{role: answer}, only=own, **options)
        total = Accumulator(only=own, **options)
        for rows in (slice(1), slice(1, 2), slice(2, None)):
            total.update(truth[rows], **{role: answer[rows]})
        yield total.result()


def check(expected, found):
    for ev in found:
        values = {key: ev[key].value for key in expected}
        assert values == pytest.approx({k: float(v) for k, v in expected.items()}, abs=2e-5)


@pytest.mark.parametrize("seed", range(20))
def test_many_classes(seed):
    random, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    shape, classes = SHAPES[seed % 5], int(random.choice([5, 7, 13]))
    ignore = [None, -100, 255][seed % 3]
    truth = torch.randint(classes, shape, generator=generator)
    logits = torch.randn(*shape, classes, generator=generator, dtype=torch.float64)
    logits += 1.5 * torch.nn.functional.one_hot(truth, classes)
    if ignore is not None:
        truth[torch.rand(shape, generator=generator) < 0.2] = ignore
    by_channel = logits.movedim(-1, 1)
    shared = {"preds": by_channel, "target": truth, "num_classes": classes, "ignore_index": ignore}
    of_labels = {
        "accuracy": tm.multiclass_accuracy(**shared, average="micro"),
        "mcc": tm.multiclass_matthews_corrcoef(**shared),
        "kappa": tm.multiclass_cohen_kappa(**shared),
        "jaccard_macro": tm.multiclass_jaccard_index(**shared),
    }
    for average in ("macro", "micro", "weighted"):
        for name, peer in [("f1", "f1_score"), ("recall", "recall"), ("precision", "precision")]:
            of_labels[f"{name}_{average}"] = getattr(tm, f"multiclass_{peer}")(
                **shared, average=average
            )
    of_rows = {
        "top3_accuracy": tm.multiclass_accuracy(**shared, average="micro", top_k=3),
        "log_loss": torch.nn.functional.cross_entropy(
            by_channel, truth, ignore_index=ignore or -100
        ),
    }
    of_order = {
        "roc_auc": tm.multiclass_auroc(**shared),
        "average_precision_macro": tm.multiclass_average_precision(**shared),
    }
    score = (by_channel.contiguous() if seed % 2 else logits).requires_grad_()
    for expected in (of_labels, of_rows, of_order):
        check(
            expected, results(truth, score, "y_score", list(expected), ignore=ignore, logits=True)
        )
    check(
        of_labels,
        results(
            truth, logits.argmax(-1), "y_pred", list(of_labels), ignore=ignore, task="multiclass"
        ),
    )


@pytest.mark.parametrize("seed", range(10))
def test_two_classes(seed):
    generator, shape = torch.Generator().manual_seed(seed), SHAPES[seed % 5]
    ignore, threshold = [None, -1][seed % 2], [0.5, 0.3, 0.8][seed % 3]
    truth = torch.randint(2, shape, generator=generator)
    logits = torch.randn(shape, generator=generator, dtype=torch.float64) + 2 * truth - 1
    if ignore is not None:
        truth[torch.rand(shape, generator=generator) < 0.2] = ignore
    shared = {"preds": logits, "target": truth, "ignore_index": ignore}
    peers = {
        "accuracy": "accuracy",
        "f1": "f1_score",
        "iou": "jaccard_index",
        "specificity": "specificity",
    }
    of_labels = {
        key: getattr(tm, f"binary_{peer}")(**shared, threshold=threshold)
        for key, peer in peers.items()
    }
    of_order = {"auc": tm.binary_auroc(**shared), "ap": tm.binary_average_precision(**shared)}
    options = {"ignore": ignore, "logits": True, "threshold": threshold, "task": "binary"}
    for expected in (of_labels, of_order):
        check(expected, results(truth.float(), logits, "y_score", list(expected), **options))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("classes", [2, 30])
def test_half_precision_ties_go_to_the_first_class(dtype, classes):
    generator = torch.Generator().manual_seed(0)
    truth = torch.randint(classes, (3000,), generator=generator)
    logits = (torch.randn(3000, classes, generator=generator) + 40).to(dtype)
    expected = {"accuracy": tm.multiclass_accuracy(logits, truth, classes, average="micro")}
    check(expected, results(truth, logits, "y_score", ["accuracy"], logits=True))


def test_several_labels():
    generator = torch.Generator().manual_seed(0)
    truth = torch.randint(2, (200, 4), generator=generator)
    logits = torch.randn(200, 4, generator=generator, dtype=torch.float64) + 2 * truth - 1
    expected = {
        "accuracy": tm.multilabel_exact_match(logits, truth, 4),
        "f1_macro": tm.multilabel_f1_score(logits, truth, 4),
        "roc_auc_macro": tm.multilabel_auroc(logits, truth, 4),
        "log_loss": torch.nn.functional.binary_cross_entropy_with_logits(logits, truth.double()),
    }
    check(expected, results(truth, logits, "y_score", list(expected), logits=True))
