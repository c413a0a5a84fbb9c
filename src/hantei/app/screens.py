"""The app's addresses: the first screen, a screen for each question, uploads and downloads."""

import io
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import jinja2
from flask import (
    Flask,
    Response,
    abort,
    make_response,
    redirect,
    render_template,
    request,
    send_file,
)
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from hantei.analyses.threshold import ThresholdAnalysis
from hantei.app import controls, query
from hantei.app.uploads import EXAMPLES, MOST_BYTES, Uploads
from hantei.app.work import Work
from hantei.errors import HanteiError, message_of
from hantei.files.file import File
from hantei.jobs.definitions import JOBS, Job, PlanJob
from hantei.jobs.outcome import Outcome
from hantei.language import LANGUAGES, Translator, locale_language
from hantei.presentation import output
from hantei.presentation.compose.plan import plan_document
from hantei.presentation.compose.report import compose
from hantei.presentation.layout.font import japanese_font
from hantei.presentation.layout.html import templates
from hantei.presentation.layout.page import Report, report_of
from hantei.presentation.view import Analysis, Language, models_of

#: What can be downloaded, with the suffix of each.
_DOWNLOADS = {"html": ".html", "excel": ".xlsx", "word": ".docx", "mistakes": ".xlsx"}
_FILE_PARAMETERS = ("file", "new_file", "truth_file")
_QUESTION = f"<any({', '.join(JOBS)}):question>"


def create_app(uploads: Uploads, lang: Language | None, stop: Callable[[], None]) -> Flask:
    app = Flask(__package__)
    app.jinja_options = {
        "trim_blocks": True,
        "lstrip_blocks": True,
        "undefined": jinja2.StrictUndefined,
    }
    screens = Screens(uploads, lang, stop)
    app.jinja_env.globals |= {
        "asset": templates().globals["asset"],
        "address": _address,
        "zip": zip,
    }
    app.get("/")(screens.start)
    app.get(f"/{_QUESTION}")(screens.answer)
    app.get(f"/{_QUESTION}/<any({', '.join(_DOWNLOADS)}):form>")(screens.download)
    app.post(f"/{_QUESTION}")(screens.upload)
    app.get("/progress")(screens.progress)
    app.get("/font", endpoint="font")(lambda: send_file(japanese_font(), max_age=86_400))
    app.post("/quit")(screens.quit)
    app.register_error_handler(Exception, screens.fail)
    return app


def _address(path: str, **changes: str | list[str]) -> str:
    """With the present query, but for the `changes`."""
    asked = {**request.args.to_dict(flat=False), **changes, "token": []}
    return f"{path}?{urlencode(asked, doseq=True)}".removesuffix("?")


def _as_sent() -> str:
    return f"{request.path}?{request.query_string.decode(errors='replace')}"


def _download_name(analysis: Analysis, question: str, form: str) -> str:
    stem = Path(analysis.source.files[0]).stem if analysis.source.files else "hantei"
    return f"{stem}-{'mistakes' if form == 'mistakes' else question}{_DOWNLOADS[form]}"


class Screens:
    def __init__(self, uploads: Uploads, lang: Language | None, stop: Callable[[], None]) -> None:
        self._uploads = uploads
        self._lang = lang
        self._stop = stop
        self._work = Work()

    def _translator(self) -> Translator:
        wishes = (
            request.args.get("lang"),
            self._lang,
            request.accept_languages.best_match(LANGUAGES),
        )
        lang = next((own for own in wishes if own in LANGUAGES), locale_language())
        return Translator(lang, interface="app")

    def _render(self, template: str, **context: object) -> str:
        return render_template(
            template, t=self._translator(), most_bytes=MOST_BYTES, query=request.args, **context
        )

    def start(self) -> str:
        return self._render("start.html", examples=EXAMPLES, notice=None)

    def upload(self, question: str) -> ResponseReturnValue:
        asked = request.args
        changes: dict[str, list[str]] = {}
        for name in _FILE_PARAMETERS:
            if files := [file for file in request.files.getlist(name) if file.filename]:
                beside = [
                    key
                    for other in _FILE_PARAMETERS
                    if other != name
                    for key in asked.getlist(other)
                ]
                changes[name] = self._uploads.add(
                    ((own.filename or "", own.stream) for own in files), beside
                )
        if "file" in changes:
            changes["stack"] = []
            # Settings carry over to the next export of the same form, and to no other file.
            firsts = [*asked.getlist("file")[:1], changes["file"][0]]
            columns = [controls.preview_of(File(self._uploads[key])).names for key in firsts]
            if columns[0] != columns[-1]:
                changes = {name: [] for name in query.of_columns(asked)} | changes
        address = _address(f"/{question}", **changes)
        # A script goes there itself, so that it can show how the work proceeds.
        return (
            {"address": address}
            if request.accept_mimetypes.best == "application/json"
            else redirect(address, 303)
        )

    def _job(self, question: str) -> Job:
        return query.job_of(question, request.args, self._uploads, self._translator().lang)

    def _result(self, job: Job) -> tuple[Report, Outcome | None]:
        if isinstance(job, PlanJob):
            return report_of(plan_document(job.analyse()._plan, self._translator())), None
        outcome = self._work.outcome(job, _as_sent())
        return report_of(compose(outcome.analysis, replace(outcome.view, medium="page"))), outcome

    def answer(self, question: str, error: HanteiError | None = None) -> ResponseReturnValue:
        """The result or, where the command would stop and ask, its question."""
        asked, translate = request.args, self._translator()
        if "truth" in query.options_of(question) and not query.given(asked, "file"):
            return redirect(_address("/"))
        names = {
            key: self._uploads[key].name
            for name in _FILE_PARAMETERS
            for key in query.given(asked, name)
        }
        job = report = outcome = None
        try:
            job = self._job(question)
            if error is None:
                report, outcome = self._result(job)
        except HanteiError as raised:
            error = raised
        message = error and self._uploads.without_folders(translate(error.message))
        named = list(translate.controls)
        reading = controls.reading_of(job, outcome and outcome.analysis, error)
        all_controls = controls.controls_of(question, asked, reading, translate)
        return self._render(
            "answer.html",
            question=question,
            names=names,
            reading=reading,
            controls=all_controls,
            groups=controls.GROUPS[question],
            limits=query.limits_of(question),
            unseen=controls.unseen(question, asked),
            message=message,
            are_several_files=error is not None and error.code == "several-files",
            answering=controls.answering(error, named, all_controls) if error else [],
            report=report,
            downloads={
                form: _download_name(outcome.analysis, question, form)
                for form in _DOWNLOADS
                if outcome and (form != "mistakes" or _has_mistakes(outcome.analysis))
            },
            command=job and query.command_line(question, job),
        )

    def download(self, question: str, form: str) -> ResponseReturnValue:
        suffix = _DOWNLOADS[form]
        try:
            job = self._job(question)
            if isinstance(job, PlanJob):
                abort(404)
            analysis, view = self._work.outcome(job, _as_sent())
            if form == "mistakes":
                content: str | bytes = output.mistakes_file(analysis, suffix, view.translator)[0]
            else:
                content = output.FORMATS[suffix](analysis, view)
        except HanteiError as error:
            return make_response(self.answer(question, error), 422)
        name = _download_name(analysis, question, form)
        file = io.BytesIO(output.as_bytes(content))
        return send_file(file, as_attachment=True, download_name=name)

    def progress(self) -> dict[str, float | None]:
        return {"share": self._work.progress.get(request.args.get("of", ""))}

    def quit(self) -> Response:
        threading.Timer(0.5, self._stop).start()  # After the answer has gone out.
        return Response(self._render("stopped.html"))

    def fail(self, error: Exception) -> ResponseReturnValue:
        """Whatever went wrong, the app goes on."""
        if isinstance(error, HTTPException):
            return error
        notice = self._uploads.without_folders(self._translator()(message_of(error)))
        status = 404 if isinstance(error, HanteiError) else 500
        return self._render("start.html", examples=EXAMPLES, notice=notice), status


def _has_mistakes(analysis: Analysis) -> bool:
    if isinstance(analysis, ThresholdAnalysis):
        return analysis.has_one_point
    has_predictions = all(model.summary.predictions for model in models_of(analysis).values())
    return has_predictions and analysis.source.scan is not None
