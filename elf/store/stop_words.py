"""Words that say nothing about a text's subject."""

_ENGLISH = """
a about above after again against all also am an and another any anyone anything are as at be
because been before being below between both but by can cannot could did do does doing done down
during each either else even ever every few for from further get gets getting got had has have
having he hello her here hers hey hi him his how i if in into is it its itself just let lets may me
might more most much must my no nor not now of off ok okay on once only or other our ours out over
own please really same shall she should so some someone something still such than thank thanks that
the their theirs them then there these they thing things this those through to too under until up
us very via was we were what when where whether which while who whom whose why will with would yes
yet you your yours
"""
# German, French, Spanish, Portuguese and Italian, less those that programmers use too.
_EUROPEAN = """
aber auch auf aus bei bitte das dass dem den der des diese dieser du ein eine einen einer für fur
ich ist kann kannst mir nach nicht noch oder sich sind und von warum wenn werden wie wir wird zu zum
zur
aux avec ce ces cette dans elle est et il je la le les mais moi ne nous pas peux pour pourquoi quel
qui sont sur tu un une vous
al como cómo cuando de el en esta este esto hay las los para pero por puedes que qué se sobre una y
ao em essa esse nao não pode porque uma você
che della di gli perche perché puoi questo sono
"""
_CHINESE = """
一下 一个 一些 为什 为何 什么 他们 但是 你们 你好 可以 因为 如何 如果 已经 帮我 应该 怎么 怎样 我们
所以 所有 时候 是否 没有 然后 现在 继续 能否 谢谢 还是 这个 这些 这样 这里 那个 那些 需要
"""

_ENGLISH_WORDS, _EUROPEAN_WORDS = frozenset(_ENGLISH.split()), frozenset(_EUROPEAN.split())
STOP_WORDS = _ENGLISH_WORDS | _EUROPEAN_WORDS | frozenset(_CHINESE.split())

# Chinese particles, counters and Japanese hiragana: two of them in a row are grammar.
STOP_CHARACTERS = frozenset(
    "的了吗呢吧啊是在和与我你他她它这那请把被就都也很么好一个两"
) | frozenset(map(chr, range(0x3041, 0x3097)))


def is_other_european(text: str) -> bool:
    """Return whether the text has more stop words of those five languages than of English."""
    words = set(text.lower().split())
    return len(words & _EUROPEAN_WORDS) > len(words & _ENGLISH_WORDS)
