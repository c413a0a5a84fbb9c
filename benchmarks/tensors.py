"""Validation loops against torchmetrics, whose checks are off. Each of our figures has its interval."""

import numpy as np
import torch
from torchmetrics import MetricCollection
from torchmetrics import classification as tm

import hantei
from benchmarks.harness import Job, heading, run

FAST = {"validate_args": False}


def logits(rows, classes, dtype=torch.float32):
    """Synthetic, and right on about three rows in four."""
    generator = torch.Generator().manual_seed(0)
    truth = torch.randint(classes, (rows,), generator=generator)
    score = torch.randn(rows, classes, generator=generator)
    score[torch.arange(rows), truth] += 0.6 + np.sqrt(2 * np.log(classes)) * 0.9
    return truth, score.to(dtype)


def masks(images, classes=21, side=512):
    """Synthetic: square regions, a tenth of the predictions wrong, and 5% of the truth 255."""
    generator = torch.Generator().manual_seed(0)
    regions = torch.randint(classes, (images, side // 32, side // 32), generator=generator)
    truth = regions.repeat_interleave(32, 1).repeat_interleave(32, 2)
    noise = torch.rand(truth.shape, generator=generator)
    pred = torch.where(noise < 0.1, torch.randint(classes, truth.shape, generator=generator), truth)
    return torch.where(noise > 0.95, 255, truth), pred


def as_logits(pred, classes, axis):
    score = torch.randn(*pred.shape, classes).scatter_(-1, pred[..., None], 5.0)
    return score.movedim(-1, axis).contiguous()


def peers_for(names, classes, ignore):
    shared = {"num_classes": classes, "ignore_index": ignore, **FAST}
    makers = {
        "accuracy": lambda: tm.MulticlassAccuracy(average="micro", **shared),
        "top5_accuracy": lambda: tm.MulticlassAccuracy(average="micro", top_k=5, **shared),
        "f1_macro": lambda: tm.MulticlassF1Score(average="macro", **shared),
        "jaccard_macro": lambda: tm.MulticlassJaccardIndex(**shared),
    }
    return {name: makers[name]() for name in names}


def streamed(name, batches, names, classes, ignore=None, peer_axis=1):
    are_scores = batches[0][1].is_floating_point()

    def ours():
        total = hantei.Accumulator(only=names, ignore=ignore, logits=are_scores)
        for truth, answer in batches:
            total.update(truth, **{"y_score" if are_scores else "y_pred": answer})
        result = total.result()
        return tuple(result[key] for key in names)

    def theirs():
        metrics = peers_for(names, classes, ignore)
        total = MetricCollection(metrics) if len(names) > 1 else metrics[names[0]]
        for truth, answer in batches:
            total.update(answer.movedim(peer_axis, 1) if peer_axis != 1 else answer, truth)
        result = total.compute()
        return tuple(map(float, [result[key] for key in names] if len(names) > 1 else [result]))

    rows = sum(truth.numel() for truth, _ in batches)
    # Tied scores of 16 bits fall otherwise in their top-k, and it averages over absent classes too.
    loose = 0.1 if classes > 10_000 else 2e-3
    return Job(name, rows, ours, {"torchmetrics": theirs}, tolerances={"torchmetrics": loose})


def in_batches(tensors, size):
    return list(zip(*(tensor.split(size) for tensor in tensors), strict=True))


def tensors():
    heading("Validation loops")
    three = ["accuracy", "top5_accuracy", "f1_macro"]
    truth, score = logits(50_000, 1000)
    for size in (256, 32):
        batches = in_batches((truth, score), size)
        run(streamed(f"Accuracy, 1,000 classes, batches of {size}", batches, three[:1], 1000))
        run(streamed("The same with top-5 and macro F1", batches, three, 1000))
    for dtype in (torch.float16, torch.bfloat16):
        batches = in_batches((truth, score.to(dtype)), 256)
        run(streamed(f"Accuracy, {str(dtype)[6:]}, batches of 256", batches, three[:1], 1000))
        run(streamed("The same with top-5 and macro F1", batches, three, 1000))
    run(
        Job(
            "`evaluate` on the whole matrix, accuracy",
            len(truth),
            lambda: hantei.evaluate(truth, y_score=score, only="accuracy")["accuracy"],
            {
                "torchmetrics": lambda: float(
                    peers_for(three[:1], 1000, None)["accuracy"](score, truth)
                )
            },
        )
    )
    for size in (256, 32):
        batches = in_batches(logits(50_000, 2), size)
        run(streamed(f"Accuracy, 2 classes, batches of {size}", batches, three[:1], 2))
    batches = in_batches(logits(5120, 20_000), 256)
    run(streamed("Accuracy, 20,000 classes, batches of 256", batches, three[:1], 20_000))
    run(streamed("The same with top-5", batches, three[:2], 20_000))

    batches = in_batches(masks(80), 8)
    run(streamed("Mean IoU of masks, 8 × 512 × 512", batches, ["jaccard_macro"], 21, 255))
    batches = [(mask[:4], as_logits(pred[:4], 21, 1)) for mask, pred in batches]
    run(streamed("The same from logits, 4 × 21 × 512 × 512", batches, ["jaccard_macro"], 21, 255))
    tags, score = logits(3200 * 128, 9)
    tags = torch.where(torch.rand(len(tags)) < 0.4, -100, tags)
    batches = in_batches((tags.view(-1, 128), score.view(-1, 128, 9)), 32)
    run(streamed("Macro F1 of token tags, 32 × 128 × 9", batches, ["f1_macro"], 9, -100, -1))
