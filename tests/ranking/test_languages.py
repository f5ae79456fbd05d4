"""Journals in other languages, with the English model: keywords must win. The queries are model-labelled."""

import pytest

from tests.ranking.journal import Journal

JOURNALS = {
    "russian": [
        "Вчера весь день шёл дождь.",
        "Кузнец спрятал ключ под наковальней.",
        "Где же ты был, когда все это случилось?",
        "Волки напали на стадо у реки.",
        "Старая мельница сгорела ночью.",
        "Купец приехал из Москвы.",
        "На площади поставили ёлку.",
    ],
    "japanese": [
        "昨日は一日中雨が降っていました。",
        "鍛冶屋は鍵を金床の下に隠した。",
        "あなたはどこにいましたか。",
        "狼が川の近くで羊を襲った。",
        "明日東京へ行く予定です。",
        "ドラゴンが山の上を飛んでいた。",
    ],
    "chinese": [
        "昨天下了一整天的雨。",
        "铁匠把钥匙藏在铁砧下面。",
        "你在哪里？",
        "狼在河边袭击了羊群。",
        "旧磨坊在夜里烧毁了。",
    ],
    "thai": [
        "เมื่อวานฝนตกทั้งวัน",
        "ช่างตีเหล็กซ่อนกุญแจไว้ใต้ทั่ง",
        "หมาป่าโจมตีฝูงแกะริมแม่น้ำ",
        "พ่อค้าเดินทางมาจากเมืองหลวง",
        "มังกรบินอยู่เหนือภูเขา",
    ],
    "spanish": [
        "Ayer llovió todo el día.",
        "El herrero escondió la llave bajo el yunque.",
        "¿Dónde está la gente de este pueblo?",
        "Los lobos atacaron el rebaño junto al río.",
        "Un dragón voló sobre las montañas.",
        "Los ladrones robaron el anillo del alcalde.",
    ],
    "korean": ["어제는 하루 종일 비가 왔다.", "대장장이가 열쇠를 모루 밑에 숨겼다.", "늑대가 강가에서 양을 공격했다."],
    "hindi": ["कल पूरे दिन बारिश हुई।", "लोहार ने चाबी निहाई के नीचे छिपाई।", "भेड़ियों ने नदी के पास हमला किया।"],
}

CASES = [
    ("russian", "Где ключи?", 1),
    ("russian", "Что случилось с мельницей?", 4),
    ("russian", "Ты видел волка?", 3),
    ("russian", "МОСКВА", 5),
    ("russian", "елка", 6),
    ("japanese", "鍵はどこですか", 1),
    ("japanese", "東京", 4),
    ("japanese", "ﾄﾞﾗｺﾞﾝを見ましたか", 5),
    ("japanese", "狼について教えてください", 3),
    ("chinese", "钥匙在哪里？", 1),
    ("chinese", "磨坊怎么了？", 4),
    ("chinese", "狼", 3),
    ("thai", "กุญแจอยู่ที่ไหน", 1),
    ("thai", "ใครเห็นหมาป่า", 2),
    ("thai", "มังกร", 4),
    ("spanish", "¿Dónde están las llaves?", 1),
    ("spanish", "¿Qué hay escondido?", 1),
    ("spanish", "¿Viste un lobo?", 3),
    ("spanish", "DRAGON", 4),
    ("spanish", "¿Quién es el ladrón?", 5),
    ("korean", "열쇠는 어디에 있어?", 1),
    ("hindi", "चाबी कहाँ है?", 1),
]


@pytest.mark.parametrize(("language", "query", "place"), CASES)
def test_keywords_find_the_memory_with_the_english_model_and_without(minilm, language, query, place):
    notes = JOURNALS[language]
    assert Journal(None, notes).first(query) == notes[place]
    assert Journal(minilm, notes).first(query) == notes[place]


@pytest.mark.parametrize(("language", "query"), [("japanese", "鍵はどこですか"), ("thai", "กุญแจอยู่ที่ไหน")])
def test_a_long_text_without_spaces_or_stops_is_found_by_its_end(minilm, language, query):
    filler, ending, *others = (note.rstrip("。") for note in JOURNALS[language])
    text = filler * (4000 // len(filler)) + ending
    assert Journal(minilm, [filler, text, *others[1:]]).first(query) == text
