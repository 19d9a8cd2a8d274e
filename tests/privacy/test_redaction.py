"""Every secret here is made at run time. The cases are model-labelled, and commands are data."""

import random
import string
import time
import timeit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elf.privacy.redaction import MARKER, is_wholly_private, redact, redacted_excerpt
from tests.support.redaction_cases import build_cases, check

# `@@` stands for the secret.
PLACES = r"""
curl -H "Authorization: token @@" https://example.invalid
curl -H 'Proxy-Authorization: Basic @@' -v
curl -H "Authorization: @@" -v
curl -H "PRIVATE-TOKEN: @@" -v
curl -H "X-Auth-Token:@@" -v
curl -H "Ocp-Apim-Subscription-Key: @@" -v
curl -H "Cookie: theme=@@; sid=@@" -v
curl -b 'sid=@@' -v
curl --cookie "session=@@" -v
curl -fsSu admin:@@ -v
curl --user 'admin:@@ @@' -v
curl -d 'user=a&password=@@&next=1' -v
curl -d '{"password":"@@"}' -v
curl -d "{\"api_key\": \"@@\"}" -v
curl --oauth2-bearer @@ -v
http -a admin:@@ example.invalid
zip -P @@ a.zip
twine upload -u me -p @@ dist
lftp -u me,@@ example.invalid
smbclient -U me%@@ //files/share
< Set-Cookie: session=@@
wget --http-password=@@ x
headers: { 'Authorization': 'Bearer @@' }
https://example.invalid/v1?key=@@&q=1
https://example.invalid/v1?page=1&apikey=@@
https://example.invalid/o?X-Amz-Signature=@@&X-Amz-Date=1
https://example.invalid/blob?sv=2026&sig=@@
https://example.invalid/cb#access_token=@@&state=1
git clone https://@@@example.invalid/a.git
git clone https://x-access-token:@@@example.invalid/a.git
mongodb+srv://app:@@@cluster.example.invalid/db
amqp://app:p@ss@@@mq.example.invalid:5672
mysql://app:a/b#@@@db.example.invalid/shop
smtp://me@example.invalid:@@@smtp.example.invalid:587
jdbc:postgresql://db/shop?user=app&password=@@
app:@@@tcp(db:3306)/shop
Server=db;User Id=sa;Password=@@;Encrypt=true
AccountName=a;AccountKey=@@==;EndpointSuffix=x
host=db user=app password=@@ dbname=shop
//registry.example.invalid/:_authToken=@@
_auth = @@
npm config set //registry.example.invalid/:_authToken @@
aws configure set aws_secret_access_key @@
machine example.invalid login me password @@
sshpass -p @@ ssh host
sshpass -p'@@' ssh host
SSHPASS=@@ sshpass -e ssh host
docker login -u me -p @@ registry.example.invalid
echo @@ | docker login -u me --password-stdin
echo "@@" | sudo -S true
docker run -e POSTGRES_PASSWORD=@@ postgres
docker build --build-arg NPM_TOKEN=@@ .
kubectl create secret generic a --from-literal=password=@@
kubectl create secret generic a --from-literal=db=@@ --from-literal 'queue=@@' -n shop
fly secrets set DB=@@ QUEUE="@@" --app shop
fly secrets set A='@@&@@|@@;' B=@@
vault kv put secret/shop db=@@
cargo login @@
openssl enc -aes-256-cbc -k @@ -in a
ssh-keygen -N @@ -f a
helm install a --set db.password=@@,db.user=a
java -Dspring.datasource.password=@@ -jar a.jar
terraform apply -var 'db_password=@@'
mysqldump -u root -p'@@' shop
redis-cli -h cache -a @@ ping
mongosh -u a -p @@
sqlcmd -S db -U sa -P @@
openssl rsa -passin pass:@@ -in a
keytool -list -storepass @@
gpg --passphrase @@ -d a
gh secret set NAME --body @@
vercel deploy --token @@
tool --api-key="@@" run
tool --client-secret '@@' run
['tool', '--password', '@@']
MYSQL_PWD=@@ mysql
DB_PASS=@@
user=a pass=@@
SECRET_KEY_BASE=@@
STRIPE_KEY=@@
AZURE_DEVOPS_PAT=@@
GITHUB_TOKEN_PROD=@@
export accessToken=@@
$env:API_KEY = "@@"
set -x API_TOKEN @@
ENV API_KEY @@
os.environ["API_KEY"] = "@@"
password: str = "@@"
:password => "@@"
{'secret': '@@', 'a': 1}
{"auths": {"r": {"auth": "@@"}}}
<password>@@</password>
CREATE USER a IDENTIFIED BY '@@';
ALTER ROLE a WITH PASSWORD '@@';
my password is @@, can you log in?
the API key is @@
Incorrect API key provided: @@
invalid token: @@
**Password:** @@
Passwort geändert İ: DB_PASSWORD=@@
""".strip().splitlines()
PLACES += [
    "- name: DB_PASSWORD\n  value: @@",
    "password: |\n  @@",
    "docker login \\\n  -u me \\\n  -p @@",
    'PASSWORD="@@\n@@" make',
    "db:\r\n  password: @@\r\n  port: 1",
]
PREFIXES = """
    gh|o_ gh|s_ gl|pat- sk|-ant-api03- sk|_test_ rk|_live_ wh|sec_ xo|xp- ya|29. GOC|SPX- np|m_
    py|pi-AgE h|f_ hv|s. dop|_v1_ shp|at_ lin|_api_ dckr|_pat_ gs|k_ AGE-SECRET|-KEY-1 ts|key-auth-
""".split()  # noqa: SIM905 - split in two so that no scanner takes them for keys

WEAK = [
    ("POSTGRES_PASSWORD=postgres make db", "POSTGRES_PASSWORD=@@ make db"),
    ("password: swordfish", "password: @@"),
    ("  passphrase: correct horse battery staple # old", "  passphrase: @@ # old"),
    ('{"password": "open sesame"}', '{"password": "@@"}'),
    ("login --password letmein --user a", "login --password @@ --user a"),
    ("PIN_PASSWORD=1234 ./open", "PIN_PASSWORD=@@ ./open"),
    ("DB_PASSWORD=a&b;c!(d ./run", "DB_PASSWORD=@@ ./run"),
    ("DB_PASSWORD=pa(ss)word ./run", "DB_PASSWORD=@@ ./run"),
    ("DB_PASSWORD='$ecret1' ./run", "DB_PASSWORD='@@' ./run"),
    ("API_TOKEN=abc1;make", "API_TOKEN=@@"),
    ("<private>a <PRIVATE>b</Private> c</private> d", "@@ d"),
    ("a </private> b <private reason='x'>c", "a </private> b @@"),
]

LOOK_ALIKES = r"""
token: see the vault
password=(\w+)
args: "password=\\S+"
token=(?P<value>[^&]+)
Password: ask the team lead.
Never log the password: hash it first.
The API key is stored in the vault.
The secret is rotated monthly.
Pass --token to the command, or set GITHUB_TOKEN.
Send it as a Bearer token in the Authorization header.
Authorization: Bearer <token>
Use Authorization: Bearer tokens for the API.
kubectl create secret generic a --from-file=db=./db.txt --dry-run=client
fly secrets set DB=$DB && STAGE=prod make
ssh-keygen -t ed25519 -N "" -f a
Use ssh-keygen and then scp -P 2222 file host:
error: failed to create secret name=db-creds namespace=prod reason=AlreadyExists
The kv put call takes ttl=60 and retries=3.
Authorization: Bearer ${{ secrets.TOKEN }}
Basic authentication is deprecated.
Cookie consent is needed before analytics load.
password: required
password: str
token: string;
error: invalid token: expired
SyntaxError: Unexpected token '<'
Unexpected token: punc (.)
usage: tool [--token TOKEN] [--password PASSWORD]
API_KEY=your-api-key-here
API_KEY=<your key>
DB_PASSWORD=${DB_PASSWORD:-}
TOKEN=$(gh auth token)
PASSWORD= make
password: ********
SECRET_FILE=/run/secrets/db
GOOGLE_APPLICATION_CREDENTIALS=./sa-key2.json
PWD=/home/a/app2
TOKEN_URL=https://auth.example.invalid/oauth2/token
token_type=bearer TOKEN_TTL=3600 USE_AUTH=true
docker login --password-stdin -u me
tool --password-file ./pw.txt --token-name ci2
token = get_token()
    token=new_token,
Options to pass to `httpx2.request`
client = Client(api_key=api_key, password=self.password)
const secret = process.env.JWT_SECRET;
password = os.environ["DB_PASSWORD"]
if (token === undefined) return
args: password=\S+
token=.* secret=[a-z]+
postgres://user:password@localhost/db
postgres://app:${DB_PASSWORD}@db/shop
http://localhost:3000/users/@me
https://registry.example.invalid:443/@scope/pkg
git@example.invalid:acme/app.git
--- PASS: TestLogin2 (0.00s)
PASS src/auth/token.test.ts
tests/test_token.py:42: in test_token
src/auth/token:12:5: warning
cache key: build-linux-x64-3f9a1c
KeyError: 'user_id2'
Author: A1exander
ssh -p 2222 host && mysql -P 3306 -p shop
mysql --port=3306 --protocol=tcp
docker run -p3306:3306 mysql -u root
docker run --name mongo -p 27017:27017 mongo
docker run -u 1000:1000 curlimages/curl
pip install sk-learn-contrib-lightning-extras
npm_config_registry_mirror_override_url
hf_hub_download_with_progress_bar
ssh-keygen -t ed25519 -f id_key2
-----BEGIN PUBLIC KEY-----
""".strip().splitlines()

HOSTILE = [
    *("password=", "password ", 'token="', "token=a;", "key", "a_key.", "secret: a ", "://a:"),
    *(
        "<private>",
        "</private>",
        "<private ",
        "eyJ",
        "eyJaaaaaaaaa.",
        "sk-",
        "SG.",
        "mysql ",
        "curl ",
    ),
    *("bearer ", "cookie: a=", "echo -stdin ", "a", " ", "\n", "password=" + "a" * 600 + " "),
    *("-" * 5 + f"{edge} PRIV" + "ATE KEY" + "-" * 5 + "\n" for edge in ("BEGIN", "END")),
]


def secret(rng, length=24):
    return "Z9" + "".join(rng.choices(string.ascii_letters + string.digits, k=length - 2))


@pytest.mark.parametrize("seed", range(3))
def test_the_reference_cases_lose_their_secrets_and_nothing_else(seed):
    for case in build_cases(seed):
        stored = f"{redact(case['command'])}\n{redact(case['output'])}"
        assert check(case, stored) == ([], []), case["id"]
        assert redact(stored) == stored


def test_a_secret_is_known_by_its_place():
    rng, leaks = random.Random(1), set()
    for place in PLACES * 5:
        value = secret(rng)
        redacted = redact(place.replace("@@", value, 2 if "@@@" not in place else 1))
        if value[:6] in redacted or value[-6:] in redacted or redacted[:2] != place[:2]:
            leaks.add(place)
    assert leaks == set()


def test_a_vendors_key_is_known_by_its_shape():
    rng = random.Random(2)
    for prefix in PREFIXES:
        key = prefix.replace("|", "") + secret(rng, 40)
        assert redact(f"Error: {key} was refused") == f"Error: {MARKER} was refused", prefix


def test_a_weak_or_odd_password_is_a_secret_too():
    assert [redact(text).replace(MARKER, "@@") for text, _ in WEAK] == [want for _, want in WEAK]


def test_look_alikes_and_prose_survive():
    assert [redact(text) for text in LOOK_ALIKES if redact(text) != text] == []


def test_a_key_without_its_first_line_is_a_secret():
    body = secret(random.Random(3), 64)
    text = f"bad key:\n{body}\n{body[:9]}=\n" + "-" * 5 + "END PRIV" + "ATE KEY" + "-" * 5
    assert body[:8] not in redact(text)
    assert redact(text).startswith("bad key:\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" <private>a</private>\n<PRIVATE>b", True),
        ("<private>a<private>b</private>c</private>", True),
        ("a <private>b</private>", False),
        ("", False),
    ],
)
def test_wholly_private(text, expected):
    assert is_wholly_private(text) is expected


@pytest.mark.parametrize(
    "form", ["TOKEN=@@", "password: '@@ @@'", "<private>@@ " + "filler " * 300 + "@@</private>"]
)
def test_no_cut_lets_a_part_of_a_secret_through(form):
    value = "Z9" + "qW" * 20
    for offset in range(0, 120, 3):
        for before, after in ((offset, 3000), (3000, offset)):
            text = "a " * before + form.replace("@@", value) + " b" * after
            assert "qW" not in redacted_excerpt(text, 100, 100)


def test_a_secret_longer_than_the_excerpt_leaves_nothing():
    assert "qW" not in redacted_excerpt("TOKEN=Z9" + "qW" * 5000 + " end", 100, 100)


def test_hostile_text_takes_linear_time():
    def seconds(text):
        return timeit.timeit(lambda: redact(text), timer=time.process_time, number=1)  # no GC

    for unit in HOSTILE:
        small, large = (unit * (size // len(unit)) for size in (4_000, 40_000))
        assert seconds(large) < 30 * seconds(small) + 0.05, unit


@given(st.lists(st.sampled_from([*HOSTILE, "İ", "\ud800", "'", "\\", "=", "@"]), max_size=12))
def test_any_text_can_be_redacted(parts):
    assert "<private>" not in redact("".join(parts))
