"""Only the person who started the app can reach it, and only from its own pages."""

import secrets

from flask import Flask, Response, request

from hantei.language import LANGUAGES, Translator

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self' 'unsafe-inline'; script-src 'self' 'unsafe-inline'; "
        "img-src data:; font-src 'self'; connect-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, token: str, port: int) -> None:
    # A browser sends a host's cookies to all its ports, so each app has its own.
    cookie = f"hantei-{port}"
    # Another name that leads here is a stranger's, as in DNS rebinding.
    hosts = {f"{name}:{port}" if port != 80 else name for name in ("127.0.0.1", "localhost")}

    def is_token(text: str | None) -> bool:
        return secrets.compare_digest((text or "").encode(errors="replace"), token.encode())

    def is_allowed() -> bool:
        host = request.headers.get("Host")
        if host not in hosts or request.headers.get("Origin") not in (None, f"http://{host}"):
            return False
        is_from_here = request.headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")
        return is_token(request.args.get("token")) or (
            is_from_here and is_token(request.cookies.get(cookie))
        )

    @app.before_request
    def refuse_strangers() -> Response | None:
        if is_allowed():
            return None
        texts = (Translator(lang, interface="app")("app.forbidden") for lang in LANGUAGES)
        return Response("\n\n".join(texts), 403, mimetype="text/plain")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint != "font":  # Results are not left in the browser's cache.
            response.headers["Cache-Control"] = "no-store"
        if is_token(request.args.get("token")) and is_allowed():
            response.set_cookie(cookie, token, httponly=True, samesite="Strict")
        return response
