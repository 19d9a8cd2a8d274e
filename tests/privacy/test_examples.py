"""In a document, examples stay as they were written and real secrets still go."""

import pytest

from elf.privacy.redaction import redact, redact_document
from tests.support.redaction_cases import build_cases


@pytest.mark.parametrize(
    "line",
    [
        "const password = String(form.password);",
        "var accessToken = client.Tokens.Create(request);",
        "let secret = Zeroizing::new(bytes);",
        "  password: hashedPassword,",
        "  apiKey: config?.stripe.apiKey,",
        "password: z.string().min(8),",
        "private final Map<String, String> token = HashMap<>();",
        "Set-Cookie: sid=value; HttpOnly; Secure; Max-Age=3600",
        "| `HOOK_SECRET` | Webhook signing secret (per-tenant) |",
        "POSTGRES_PASSWORD: postgres",
        "DATABASE_URL=postgresql://user:mypassword@localhost:5432/app",
        "JWT_SECRET=super-secret-key-change-in-production",
        "await login({ password: 'password123' })",
        'api_key = "sk_never_do_this_anywhere_12345"',
        'const key = "sk-1234567890abcdef1234567890"',
        "STRIPE_SECRET_KEY=sk_test_...",
        'curl -H "Authorization: Bearer YOUR_ACCESS_TOKEN"',
        "Authorization: Bearer abc123",
        'BILLING_KEY = "sk_live_abc123"',
        'client = OpenAI(api_key="not-needed")',
        'pad_token = "<|endoftext|>"',
        "JWT_SECRET=at-least-32-characters-long",
        "DATABASE_URL=postgresql://shopfront:shopfront@db/shopfront",
        'password: "Password must be at least 8 characters"',
        'password: "required|min:8"',
        "password: !vault |",
        "Secret: AES-256-GCM",
        "Send Bearer OAuth2.0 tokens.",
        "Bearer eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0NTY3ODkwIn0.q7Zr1xKp",
        "-----BEGIN PRIV" + "ATE KEY-----\n...\n-----END PRIV" + "ATE KEY-----",
    ],
)
def test_an_example_is_no_secret(line):
    assert redact_document(line) == line


@pytest.mark.parametrize(
    "line",
    [
        "DB_PASSWORD=hunter2",
        "password: swordfish",
        "API_KEY=hunter2",
        "API_KEY=umsapkxrie",
        "ENCRYPTION_KEY=purple-otter-dancing",
        "password: Tr0ub4dor&3",
        'password = "Summer2024!"',
        'passphrase = "correct-horse-battery-staple"',
        "psql postgres://app:S3cr3tPass@db.internal/app",
        "<private>my test password</private>",
    ],
)
def test_a_password_that_a_person_chose_is_one(line):
    assert redact_document(line) == redact(line) != line


@pytest.mark.parametrize("seed", range(5))
def test_every_random_secret_is_still_found(seed):
    for case in build_cases(seed):
        clean = redact_document(f"{case['command']}\n{case['output'][-3000:]}")
        assert [secret for secret in case["forbidden"] if secret in clean] == []
