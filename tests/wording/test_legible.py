from ellipsa.wording.legible import legible


def test_right_to_left_words_are_fenced_once():
    shown = legible("\u200fכלב קשת (30)")
    assert shown == legible(shown) == "\u200eכלב קשת\u200e (30)"


def test_ordinary_text_is_left_alone():
    assert legible("größe ≤ 3\n種類\t“x”") == "größe ≤ 3\n種類\t“x”"
