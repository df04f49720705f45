from typing import Any

from csp.constants import SELF, UNSAFE_EVAL, UNSAFE_INLINE
from csp.middleware import CSPMiddleware, PolicyParts
from django.http import HttpRequest, HttpResponseBase

# Pages that libraries draw. Both style inline, and the admin's Alpine.js evaluates its attributes.
# Neither may load from, or send to, another site.
INLINE_STYLES = {"style-src": [SELF, UNSAFE_INLINE]}
RELAXED: dict[str, dict[str, Any]] = {
    "/admin/": INLINE_STYLES | {"script-src": [SELF, UNSAFE_EVAL]},
    "/api/docs": INLINE_STYLES,
    # Browsers also hold a form's redirects to this rule, and these lead back to the MCP host.
    "/oauth/authorize": {"form-action": None},
}


class ContentSecurityMiddleware(CSPMiddleware):
    def get_policy_parts(
        self, request: HttpRequest, response: HttpResponseBase, report_only: bool = False
    ) -> PolicyParts:
        parts = super().get_policy_parts(request, response, report_only)
        for prefix, directives in RELAXED.items():
            if request.path.startswith(prefix) and not report_only:
                parts.replace = directives
        return parts
