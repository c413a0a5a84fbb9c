import json

import numpy as np
import pytest
from files.saved import EIGHT, RIGHT, VERDICT, WORD, assert_refused, eight, figures
from sklearn.metrics import roc_auc_score

import hantei
from hantei.files.names import Rank, meaning_of

NO_SCORE = RIGHT | {"roc_auc": None}


def text_of(cli, path, *options):
    return " ".join(cli("report", path, *options).out.split())


# The names that version 0.1.0 took, which must keep their roles and their ranks.
@pytest.mark.parametrize(
    ("role", "rank", "names"),
    [
        ("truth", Rank.USUAL, "label labels truth groundtruth ground_truth gt actual actuals obs observed ytrue y_test true target targets true_label TrueClass actual_label gt_label 正解 正解ラベル 正解値 正解データ 真値 真のラベル 実際 ラベル 教師ラベル 目視判定 目視 目視結果 目視検査 確定診断"),
        ("truth", Rank.LAST_RESORT, "y class outcome gold reference expected disease diagnosis 実績 実測 クラス"),
        ("pred", Rank.USUAL, "pred preds predicted prediction predictions y_pred yhat predlabel predicted_label .pred_class prediction_label 予測 予測値 予測ラベル 予測結果 推論 推論結果 AI判定 ＡＩ判定結果 モデル判定 自動判定 機械判定"),
        ("pred", Rank.LAST_RESORT, "estimate predict 判定 判定結果"),
        ("score", Rank.USUAL, "score scores y_score prob probs proba probability probabilities yprob predproba y_pred_proba predict_proba predicted_probability prediction_score anomaly_score スコア 確率 予測確率 異常度 異常スコア AIスコア score(0-1) 異常度[%]"),
        ("score", Rank.LAST_RESORT, "logit logits risk risk_score decision_function"),
    ],
)  # fmt: skip
def test_usual_names(role, rank, names):
    assert [name for name in names.split() if meaning_of(name) != (role, rank)] == []


@pytest.mark.parametrize("name", ["id", "weight", "pred_correct", "prediction_time", "正解率", "判定日時", "model_version", "classroom", "golden_hour", "training"])  # fmt: skip
def test_other_names_mean_no_role(name):
    assert meaning_of(name) is None


READ = {
    "prediction_score_0": (eight("target,prediction_label,prediction_score_0,prediction_score_1", lambda t, p, s: f"{t},{p},{1 - s:.1f},{s}"), [], RIGHT),
    "confidence(yes)": (eight("label,confidence(no),confidence(yes),prediction(label)", lambda t, p, s: f"{WORD[t]},{1 - s:.1f},{s},{WORD[p]}"), [], RIGHT),
    "prediction_0": (eight("target,prediction_1,prediction_0", lambda t, _, s: f"{t},{s},{1 - s:.1f}"), [], RIGHT),
    "a longer stem": (eight("actual,churn_prob_no,churn_prob_yes", lambda t, _, s: f"{WORD[t]},{1 - s:.1f},{s}"), [], RIGHT),
    "words in longer names": (eight("age,actual_churn,churn_proba", lambda t, _, s: f"40,{t},{s}"), [], RIGHT),
    "all three in longer names": (eight("ActualFraud,FraudPrediction,FraudProbability", lambda t, p, s: f"{t},{p},{s}"), [], RIGHT),
    "AI結果": (eight("目視結果,AI結果", lambda t, p, _: f"{VERDICT[t]},{VERDICT[p]}"), [], NO_SCORE),
    "a feature that is called a score": (eight("label,pred,credit_score", lambda t, p, s: f"{t},{p},{600.5 + 7 * t}"), [], NO_SCORE),
    "a flag that is called a prediction": (eight("label,score,pred_flag", lambda t, p, s: f"{t},{s},{int(t == p)}"), [], RIGHT),
    "one-hot truth": (eight("label,pred,no,yes", lambda t, p, _: f"{WORD[t]},{WORD[p]},{1 - t},{t}"), [], NO_SCORE),
    "empty class columns": (eight("pred,obs,no,yes", lambda t, p, _: f"{WORD[p]},{WORD[t]},NA,NA"), [], NO_SCORE),
    "a score in words": (eight("label,pred,score", lambda t, p, s: f"{t},{p},{'high' if p else 'low'}"), [], NO_SCORE),
    "empty predictions": (eight("label,pred,score", lambda t, _, s: f"{t},,{s}"), [], RIGHT),
    "a list of columns": (eight("label,m_no,m_yes", lambda t, _, s: f"{WORD[t]},{1 - s:.1f},{s}"), ["--score", "m_no,m_yes"], RIGHT),
    "a vector as text": (eight("label,probability,prediction", lambda t, p, s: f'{t},"[{1 - s:.1f},{s}]",{p}.0'), [], RIGHT),
    "a vector as NumPy prints it": (eight("label,prediction", lambda t, _, s: f"{t},[{1 - s:.1f}  {s} ]"), [], RIGHT),
    "Label, once the truth is named": (eight("Outcome,Label,Score", lambda t, p, s: f"{t},{p},{s}"), ["--truth", "Outcome"], RIGHT),
    "Label and its confidence, likewise": (eight("Survived,Label,Score", lambda t, p, s: f"{t},{p},{max(s, 1 - s)}"), ["--truth", "Survived"], NO_SCORE),
    "a model that is numbered 0": (eight("label,pred_0", lambda t, _, s: f"{t},{s}"), ["--score", "pred_0"], RIGHT),
    "two classes' logits": (eight("label,a,b", lambda t, _, s: f"{t},{-s},{s - 1}"), ["--score", "a,b"], {"roc_auc": 0.8125}),
    "two classes' scores, listed": (eight("label,a,b", lambda t, _, s: f"{t},{s / 9},{s}"), ["--score", "a,b", "--labels", "0,1"], {"roc_auc": 0.8125}),
    "a named third answer, with a threshold": (eight("a,b,c", lambda t, p, s: f"{VERDICT[t]},{'要確認' if s == 0.4 else VERDICT[p]},{s}"), ["--truth", "a", "--pred", "b", "--score", "c", "--threshold", "0.5"], RIGHT),
    "a third answer, with a threshold": (eight("正解,AI判定,スコア", lambda t, p, s: f"{VERDICT[t]},{'要確認' if s == 0.4 else VERDICT[p]},{s}"), ["--threshold", "0.5"], RIGHT),
}  # fmt: skip


@pytest.mark.parametrize("case", READ)
def test_roles_come_from_names_and_contents(report, case):
    text, options, expected = READ[case]
    assert figures(report(text, *options), expected) == pytest.approx(expected)


ASKED = {
    "Label is the model's answer": (eight("Outcome,Label,Score", lambda t, p, s: f"{t},{p},{s}"), [], ['"Outcome"', '"Label"', "--truth"]),
    "Label and its confidence": (eight("Survived,Label,Score", lambda t, p, s: f"{t},{p},{max(s, 1 - s)}"), [], ['"Survived"', "confidence"]),
    "label repeats the prediction": (eight("fraud,label,prediction", lambda t, p, _: f"{t},{p},{p}"), [], ['"fraud"', "every row"]),
    "a person's final verdict": (eight("目視判定,判定,装置結果", lambda t, p, _: f"{VERDICT[t]},{VERDICT[t]},{VERDICT[p]}"), [], ['"判定"', '"装置結果"', "--pred"]),
    "a verdict beside an unknown name": (eight("目視判定,判定,カメラ", lambda t, p, _: f"{VERDICT[t]},{VERDICT[t]},{VERDICT[p]}"), [], ['"判定"', '"カメラ"']),
    "a named score is a confidence": (eight("actual,predicted,prob", lambda t, p, s: f"{WORD[t]},{WORD[p]},{max(s, 1 - s)}"), ["--score", "prob"], ["confidence"]),
    "a lone score of class 0": (eight("truth,.pred_0", lambda t, _, s: f"{t},{1 - s:.1f}"), ["--score", ".pred_0"], ["--lower-is-positive"]),
    "two markers": (eight("mi,trop,bnp", lambda t, _, s: f"{t},{s * 10},{50 + s}"), ["--truth", "mi", "--score", "trop", "--score", "bnp"], ["two models or markers"]),
    "a measurement that is called predicted": (eight("label,fev1_pred,xgb", lambda t, _, s: f"{t},{s / 2 + 0.3:.2f},{s}"), [], ['"fev1_pred", "xgb"']),
    "blocks side by side": (eight("label,score,label,score", lambda t, _, s: f"{t},{s},{t},{s}"), [], ["side by side"]),
    "a header after all": (eight("label,score", lambda t, _, s: f"{t},{s}"), ["--no-header", "--truth", "1", "--score", "2"], ["Leave out --no-header"]),
    "ditto marks": (eight("lot,label,pred", lambda t, p, s: f"{'L1' if s == 0.9 else '〃'},{t},{p}"), ["--by", "lot"], ["line 3", "ditto"]),
    "two models": (eight("label,old_score,new_score", lambda t, _, s: f"{t},{s},{s / 2}"), [], ['"old_score", "new_score"', "--score"]),
    "one fraction in the truth": (eight("y_true,y_pred", lambda t, _, s: f"{0.6 if s == 0.8 else t},{s}"), [], ["line 3", '"0.6"']),
    "a word among 0 and 1": ("truth,pred\n" + "1,1\n0,0\n" * 20 + "UNK,1\n" * 5, [], ["line 42", '"UNK"', "--labels"]),
    "a third answer": (eight("正解,AI判定,スコア", lambda t, p, s: f"{VERDICT[t]},{'要確認' if s == 0.4 else VERDICT[p]},{s}"), [], ['line 7: column "AI判定" holds "要確認"', "--threshold"]),
    "only a feature that is called a score": (eight("label,credit_score", lambda t, _, s: f"{t},{600 + s}"), [], ["--score", '"credit_score"']),
    "a first row that is data": ("".join(f"is_{WORD[t]},is_{WORD[p]}\n" for t, p, _ in EIGHT), ["--truth", "is_yes (1)", "--pred", "is_yes (2)"], ["--no-header"]),
}  # fmt: skip


@pytest.mark.parametrize("case", ASKED)
def test_where_two_readings_are_plausible_both_are_named(report, case):
    text, options, parts = ASKED[case]
    assert_refused(report(text, *options), *parts)


def test_labels_that_are_the_top_score_get_the_first_finding(report):
    libsvm = eight("labels 1 -1", lambda _, p, s: f"{2 * p - 1} {s} {1 - s:.1f}")
    assert report(libsvm).data["findings"][0]["code"] == "truth-may-be-prediction"
    for run in (report(libsvm, "--truth", "labels"), report(eight("label,score", lambda t, _, s: f"{t},{s}"))):  # fmt: skip
        assert "truth-may-be-prediction" not in [
            finding["code"] for finding in run.data["findings"]
        ]


def test_columns_that_are_left_out_or_passed_over_are_named(cli, write):
    gaps = eight("label,pred,score", lambda t, p, s: f"{t},{p},{s if p else ''}")
    assert '"score" was not used: it has no number in 4 of 8 rows' in text_of(
        cli, write(gaps), "--pred", "pred"
    )
    assert_refused(cli("report", write(gaps)), "line 5", "name them with --pred")
    unknown = eight("label,pred,p_hat2,height", lambda t, p, s: f"{t},{p},{s / 7},{1.5 + s}")
    assert '"p_hat2" looks like a score' in text_of(cli, write(unknown))
    assert "height" not in text_of(cli, write(unknown))


def test_a_message_lists_the_columns_that_could_be_meant(report):
    header = ",".join(f"x{i}" for i in range(12)) + ",left_us,risk_6m"
    assert_refused(
        report(eight(header, lambda t, _, s: "7," * 12 + f"{t},{s}")), "left_us", "risk_6m"
    )


def test_class_columns_are_found_however_late_a_class_first_occurs(write):
    rows = "cat,0.5,0.25,0.25\ndog,0.25,0.5,0.25\n" * 300 + "fox,0.5,0.25,0.25\n"
    assert hantei.evaluate(data=write("label,cat,dog,fox\n" + rows)).labels == ("cat", "dog", "fox")


def test_a_field_that_first_occurs_late_is_found(report):
    lines = [{"label": 0, "pred": 0}] * 300 + [{"label": 1, "pred": 0, "site": "b"}]
    run = report("\n".join(map(json.dumps, lines)), "--by", "site")
    assert {part["value"]: part["rows"] for part in run.data["slices"]} == {None: 300, "b": 1}


@pytest.mark.parametrize(("mark", "options"), [("未検査", []), ("未検査", ["--positive", "NG", "--task", "binary"]), ("見ていない", [])])  # fmt: skip
def test_rows_that_nobody_checked_never_become_negatives(report, mark, options):
    text = "正解,予測,スコア\n" + "NG,NG,0.9\nOK,NG,0.6\nOK,OK,0.1\n" * 9 + f"{mark},OK,0.2\n" * 90
    run = report(text, *options)
    assert_refused(run, "checked")
    assert "--task" not in run.err and "--drop-missing" not in run.err


def test_a_hinted_score_is_kept_in_spite_of_rounding_and_a_few_exceptions(report):
    rows = [(n % 3 == 0, n >= 500, round(n / 1000, 1)) for n in range(1000)] + [(False, False, 0.9)]
    text = "label,pred,churn_proba\n" + "".join("{:d},{:d},{}\n".format(*row) for row in rows)
    assert "roc_auc" in report(text).data["metrics"]


def test_the_columns_of_knime_bind_by_their_classes(report):
    text = eight("Churn,P (Churn=yes),P (Churn=no)", lambda t, _, s: f"{WORD[t]},{s},{1 - s:.1f}")
    for options in [], ["--score", "P (Churn=yes)", "--score", "P (Churn=no)"]:
        assert figures(report(text, "--truth", "Churn", *options)) == RIGHT


def test_a_confidence_is_refused_in_arrays_too():
    truth, pred, score = zip(*EIGHT * 3, strict=True)
    with pytest.raises(hantei.InputError, match="confidence in the answer"):
        hantei.evaluate(truth, pred, y_score=[max(s, 1 - s) for s in score])


def test_a_matrix_in_rows_gets_a_note_on_its_counts(cli, write):
    path = write("label,pred,0\n0,0,900\n0,1,20\n1,0,8\n1,1,72\n")
    assert 'Column "0" was not used; --count would use it' in text_of(cli, path)


@pytest.mark.parametrize("feature", ["gold_member", "human_reviewed", "private_label", "true_positive", "manual"])  # fmt: skip
def test_a_feature_with_a_word_for_the_truth_is_a_question(report, feature):
    run = report(eight(f"{feature},Churn,score", lambda t, p, s: f"{t * p},{t},{s}"))
    assert_refused(run, f'"{feature}", "Churn"', "--truth")


@pytest.mark.parametrize("truth", ["actual_churn", "churn_label", "human_label"])
def test_a_firm_hint_is_taken_beside_other_columns_of_its_classes(report, truth):
    assert figures(report(eight(f"sex,{truth},churn_proba", lambda t, p, s: f"{int(10 * s) % 2},{t},{s}"))) == RIGHT  # fmt: skip


def test_a_high_score_that_ranks_within_each_answer_is_no_confidence(report):
    random = np.random.default_rng(0)
    truth = random.integers(2, size=400)
    cosine, rule = np.clip(random.normal(0.75 + 0.1 * truth, 0.05), 0.6, 1), truth ^ (random.random(400) < 0.3)  # fmt: skip
    auc = hantei.evaluate(truth, rule, y_score=cosine)["roc_auc"].value
    text = "label,pred,score\n" + "".join(map("{},{},{}\n".format, truth, rule, cosine))
    assert figures(report(text))["roc_auc"] == auc == pytest.approx(roc_auc_score(truth, cosine))


def test_predictions_that_swap_two_classes_do_not_repeat_the_truth(report):
    findings = report("label,pred\n" + "cat,dog\ndog,cat\nfox,fox\n" * 9).data["findings"]
    assert "truth-may-be-prediction" not in [finding["code"] for finding in findings]


def test_threshold_does_not_take_a_named_prediction_for_the_truth(cli, write):
    path = write(eight("checked,label,score", lambda t, p, s: f"{t},{p},{s}"))
    assert_refused(cli("threshold", path, "--pred", "label"), "--truth")
    assert cli("threshold", path, "--pred", "label", "--truth", "checked").status == 0


def test_a_second_column_of_the_truths_classes_is_named(cli, write):
    path = write(
        "目視判定,AI判定,最終判定,line\n" + "OK,OK,NG,A\nNG,NG,NG,B\nOK,NG,OK,A\nOK,OK,OK,B\n" * 5
    )
    said = " ".join(cli("report", path).out.split())
    assert '"最終判定" holds the same classes' in said and '"line"' not in said
    assert "same classes" not in cli("report", path, "--truth", "目視判定").out
