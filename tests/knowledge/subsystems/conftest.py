import pytest

AUTH = """# auth

> Sign-in, sessions and JWT tokens.

## Decisions

| Decision | Rationale | Source |
|----------|-----------|--------|
| Refresh tokens rotate | A stolen cookie works only once | phase 2 |

## Pitfalls

- **Clock skew**: allow 30 seconds when checking expiry (see api subsystem)
"""
API = """# api

> REST endpoints and pagination.

## Architecture

- Every endpoint validates the caller (see auth subsystem)
- Rate limits are counted per account (see auth)
"""
BILLING = """# billing

> Invoices and Stripe payments.

## Pitfalls

- **Webhooks repeat**: store the event id before refunding
"""
ROADMAP = """# Roadmap

- [x] **Phase 1: Foundation** - Sessions and refresh tokens
- [ ] Phase 2: Money back

### Phase 2: Money back
**Goal**: Customers get refunds for Stripe payments
**Depends on**: Phase 1 (auth)
"""


@pytest.fixture
def planning(workspace):
    folder = workspace / ".planning"
    (folder / "knowledge").mkdir(parents=True)
    for name, text in {"auth": AUTH, "api": API, "billing": BILLING}.items():
        (folder / f"knowledge/{name}.md").write_text(text)
    (folder / "ROADMAP.md").write_text(ROADMAP)
    (folder / "config.json").write_text('{"mode": "yolo", "subsystems": ["auth", "api", "ui"]}\n')
    return folder
