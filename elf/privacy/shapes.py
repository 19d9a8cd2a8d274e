"""Find secrets by their own shape, or by their place in a header, an address or a command."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from elf.privacy.spans import Secret
from elf.privacy.values import VALUE, is_path, is_placeholder, is_prose, looks_random


def _is_given(value: str) -> bool:
    return not is_placeholder(value)


def _is_password(value: str) -> bool:
    return _is_given(value) and not is_prose(value) and not value.startswith("-")


def _is_random(value: str) -> bool:
    return _is_given(value) and looks_random(value, 8)


class Shape(NamedTuple):
    kind: str
    cues: tuple[str, ...]  # in lower case; the pattern is not even compiled without one
    pattern: str  # its last group is the secret
    holds: Callable[[str], bool] = _is_given


def _key(kind: str, prefixes: str, body: str = r"[\w-]{20,}+") -> Shape:
    """Build the shape of a vendor's key: a prefix at the start of a word, then a random body."""
    starts = prefixes.split()
    # Each look behind comes after its prefix, so that the search can skip ahead to the prefix.
    either = "|".join(
        rf"{re.escape(start)}(?:(?<![A-Za-z0-9].{{{len(start)}}})|(?<=\\[nt].{{{len(start)}}}))"
        for start in starts
    )
    return Shape(
        kind,
        tuple(start.lower() for start in starts),
        rf"((?:{either}){body})",
        lambda key: looks_random(key[len(max(starts, key=key.startswith)) :]),
    )


def _option(programs: str, option: str, holds: Callable[[str], bool] = _is_password) -> Shape:
    """Build the shape of an option that means a password only to these programs."""
    names = programs.split(",")
    rest = r"(?:[^\n|;&]|\\\n|(?<=\S)[&;](?=\S)){0,300}?"
    # The space that ends a short name may be the very one before the option.
    program = "|".join(re.sub(" $", "(?= )", name) for name in names)
    return Shape("password", tuple(names), rf"(?:{program}){rest}\s{option}", holds)


_HEADER_WORDS = ("token", "tokens", "header", "headers", "auth", "scheme", "jwt", "credentials")
_COOKIES = r"""[\w.-]{1,80}=([^\s;"'\\]++(?:; ?[^\s;"'\\]++)*+)"""
_AFTER_USER = (
    r"""(?:"[^\s:"]{0,99}:([^"\n]++)|'[^\s:']{0,99}:([^'\n]++)|[^\s:]{0,99}:([^\s"']++))"""
)

SHAPES = (
    _key("AWS key id", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _key("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_"),
    _key("GitLab token", "glpat- gldt- glrt- glptt- glcbt-", r"[\w-]{16,}+(?:\.\w++)*+"),
    _key("API key", "sk- sk_ gsk_ xai- pplx- r8_ hf_ lsv2_ nvapi- pcsk_ tvly-"),
    _key("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[\w+/=]{10,}+"),
    _key("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", r"[\w-]{10,}+"),
    _key("Google key", "AIza GOCSPX- ya29. 1//0", r"[\w-]{20,}+(?:\.[\w-]++)*+"),
    _key("registry token", "npm_ dckr_pat_ rubygems_ cmVmdGtu AKCp", r"[A-Za-z0-9][\w-]{23,}+"),
    _key("PyPI token", "pypi-"),
    _key("SendGrid key", "SG.", r"[\w-]{16,}+\.[\w-]{16,}+"),
    _key("Vault token", "hvs. hvb. hvr. dp.pt. dp.st.", r"[\w.-]{20,}+"),
    _key("cloud token", "dop_v1_ doo_v1_ sbp_ sb_secret_ nfp_ fo1_ fm2_ tskey- pscale_ pul- LTAI"),
    _key("service token", "shpat_ shpss_ shpca_ lin_api_ ntn_ figd_ PMAK- glsa_ glc_ sntrys_"),
    _key("service token", "sntryu_ ATATT ATBB sq0atp- sq0csp- NRAK- xkeysib-", r"[\w=-]{20,}+"),
    _key("service token", "dapi key-", r"[0-9a-f]{32}\b"),
    _key("age key", "AGE-SECRET-KEY-"),
    Shape(
        "JSON web token", ("eyj",), r"(eyJ(?<![\w-]eyJ)[\w-]{8,}+(?:\.[\w-]*+){2}(?:\.[\w-]++)*+)"
    ),
    Shape("Telegram token", (":aa",), r"(?<=\d{8}):(AA[\w-]{30,}+)"),
    Shape(
        "webhook",
        ("hooks.slack.com/", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/\w{1,20}|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,}+)",
    ),
    Shape(
        "authorization header",
        ("authorization",),
        r"""(?i)authorization\\?["']?\]? ?[:=,][ \t]{0,9}\\?["']?"""
        r"""(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|oauth|ssws) +([^\s"'`\\,]++)""",
        lambda value: _is_password(value) and value.strip(".").lower() not in _HEADER_WORDS,
    ),
    Shape("bearer token", ("bearer",), r"(?i)bearer[ :=]{1,3}([\w.~+/=-]{8,}+)", _is_random),
    Shape("cookie", ("cookie",), r"""(?i)cookie\\?["']?(?:: ?|[ =])\\?["']?""" + _COOKIES),
    Shape(
        "password in an address",
        ("://",),
        r"""://[^\s:/"'@]{0,100}+(?:@[\w.-]{1,60})?:(?!\d{1,5}[/?"',])([^\s"']{1,300}?)"""
        r"""@(?=[\w.\[\]$%{}-]{1,200}+(?:[/:?\s"'`,;)>\\]|$))""",
        lambda value: value.lower() not in ("password", "pass", "pwd", "token"),
    ),
    Shape(
        "token in an address",
        ("://",),
        r"https?://([\w-]{16,300}+)(?::|:x-oauth-basic)?@",
        _is_random,
    ),
    Shape("password in an address", ("@tcp(",), r"(?<=\w):([^\s:\"']{1,100})@tcp\("),
    Shape("password", ("identified ",), r"(?i)identified (?:with \w{1,40} )?by (?=['\"])" + VALUE),
    Shape("password", ("login ",), r"\blogin \S{1,100}\s{1,20}password (\S++)", _is_password),
    Shape(
        "password",
        ("-stdin", "--with-token", "sudo -s", "chpasswd"),
        r"""(?:echo(?: -n)?|printf(?: '?%s'?)?) ["']?([^\n|"']{1,300}?)["']? ?\|[^\n|]{0,200}?"""
        r"(?:--password-stdin|--with-token|sudo -S|chpasswd)",
    ),
    _option("mysql,mariadb,7z", "-p" + VALUE, lambda value: not re.fullmatch(r"[\d:]+:\d+", value)),
    _option("sshpass", r"(?<=sshpass )-p ?" + VALUE),
    _option("docker login,podman login,registry login,az login,oc login,cf login", "-p ?" + VALUE),
    _option("twine ,poetry publish,uv publish", "-p " + VALUE),
    _option("lftp", r"""-u ["']?[^\s,]{1,99},([^\s"']++)"""),
    _option("smbclient", r"""-U ?["']?[^\s%]{1,99}%([^\s"']++)"""),
    _option("mongo,rabbitmqadmin", "-p " + VALUE, lambda v: _is_password(v) and not v[0].isdigit()),
    _option("redis-cli", "(?:-a|--pass|AUTH) " + VALUE),
    _option("sqlcmd,zip ", "-P ?" + VALUE),
    _option("ldapsearch,ldapadd,ldapmodify", "-w " + VALUE),
    _option(
        "curl,http ,https ", r"(?:-[a-zA-Z]{0,6}[uU] ?|-a |--(?:proxy-)?user[ =])" + _AFTER_USER
    ),
    _option("curl", "-b [\"']?" + _COOKIES),
    _option("openssl", r"""-pass(?:in|out|word)? ["']?pass:([^\s"']++)"""),
    _option("openssl enc", "-[kK] " + VALUE),
    _option("ssh-keygen ", "-[NP] " + VALUE, lambda v: _is_password(v) and not v.isdigit()),
    _option("htpasswd", r"-\w{0,4}b\w{0,4} (?:\S{1,200} ){1,2}" + VALUE),
    _option("gh secret set", "(?:-b|--body)[ =]" + VALUE),
    _option(
        "vault login,cargo login",
        r"(?<=login )" + VALUE,
        lambda value: _is_random(value) and not value.startswith("-"),
    ),
)
# Every NAME=VALUE that these are given is a secret, whatever its name.
_STORE_CUES = ("create secret", "secrets set", "kv put")
_STORE_COMMAND = (
    r"(?:\b(?:kubectl|oc) [^\n]{0,80}?create secret|secrets set|vault kv put) "
    r"""(?:"[^"\n]{0,999}"|'[^'\n]{0,999}'|\\\n|[^\n|;&]){0,4000}+"""
)
_STORED_VALUE = r"""\s(?:--from-literal[= ])?["']?\w[\w.-]{0,99}=""" + VALUE
_CUED = [(cue, shape) for shape in SHAPES for cue in shape.cues]


def find(text: str, folded: str) -> Iterator[Secret]:
    for shape in dict.fromkeys(shape for cue, shape in _CUED if cue in folded):
        for found in re.finditer(shape.pattern, text):
            group = found.lastindex or 0
            if shape.holds(found[group]) and _is_given(found[group]):
                yield Secret(shape.kind, *found.span(group))
    if any(cue in folded for cue in _STORE_CUES):
        yield from _stored_values(text)


def _stored_values(text: str) -> Iterator[Secret]:
    for command in re.finditer(_STORE_COMMAND, text):
        for found in re.compile(_STORED_VALUE).finditer(text, *command.span()):
            if _is_given(value := found[found.lastindex or 0]) and not is_path(value):
                yield Secret("stored secret", *found.span(found.lastindex or 0))
