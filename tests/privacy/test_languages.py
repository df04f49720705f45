"""A forgotten fact goes from its source, the reply, later repeats and the request."""

# ruff: noqa: E501

import pytest

from apps.conversations.models import Message
from apps.privacy import services

# The fact, its neighbour and how they are joined; the reply; the user's repeat; another person's
# like fact; the assistant's later repeat; the request; what must go; what must stay.
CASES = {
    "en": "i live in oslo| and |i keep bees|Oslo is lovely. Bees need space.|Yes, I still live in Oslo.|My sister lives in Oslo.|It is raining in Oslo. Restart the router.|Forget that I live in Oslo|oslo|bees router",
    "de": "Ich wohne in Hamburg| und |ich züchte Bienen|Hamburg ist schön. Bienen brauchen Platz.|Wie gesagt, ich wohne in Hamburg.|Meine Schwester wohnt in Hamburg.|In Hamburg regnet es. Starte den Router neu.|Vergiss bitte, dass ich in Hamburg wohne.|hamburg|bienen router",
    "es": "Soy alérgica a los cacahuetes| y |tengo un perro|Evita los cacahuetes. Los perros son fieles.|Recuerda que soy alérgica a los cacahuetes.|Mi hermano es alérgico a los cacahuetes.|Por tu alergia a los cacahuetes, pide pasta. Reinicia el router.|Olvida lo de los cacahuetes.|cacahuete|perro router",
    "fr": "je travaille chez Initech| et |j'élève des abeilles|Initech est grand. Les abeilles aiment la lavande.|Oui, je travaille toujours chez Initech.|Ma cousine travaille chez Initech.|Bonne journée chez Initech ! Redémarre le routeur.|Oublie que je travaille chez Initech.|initech|abeilles routeur",
    "pl": "Mieszkam w Gdańsku| i |hoduję pszczoły|Gdańsk jest piękny. Pszczoły lubią lawendę.|Nadal mieszkam w Gdańsku.|Moja siostra mieszka w Gdańsku.|Pociąg do Gdańska odjeżdża rano. Zrestartuj router.|Zapomnij, że mieszkam w Gdańsku.|gdańsk|pszczoły router",
    "ru": "Я живу в Казани| и |развожу пчёл|Казань прекрасна. Пчёлам нужен простор.|Да, я живу в Казани.|Моя сестра живёт в Казани.|В Казани дождь. Перезагрузите роутер.|Забудь, что я живу в Казани.|казан|пчёл роутер",
    "tr": "Şu an İzmir'de yaşıyorum| ve |arı besliyorum|İzmir çok güzel. Arılar lavanta sever.|Evet, İzmir'de yaşıyorum.|Ablam İzmir'de yaşıyor.|İzmir bugün yağmurlu. Modemi yeniden başlat.|İzmir'de yaşadığımı unut.|zmir|besliyorum modemi",
    "zh": "我住在哈尔滨|，|我养蜜蜂|哈尔滨很美。蜜蜂喜欢薰衣草。|对，我现在住在哈尔滨。|我姐姐住在哈尔滨。|哈尔滨今天下雪。请重启路由器。|请忘记我住在哈尔滨。|哈尔滨|蜜蜂 路由器",
    "ja": "私は大阪に住んでいます|。|蜜蜂を飼っています|大阪はいい街ですね。蜜蜂は花が好きです。|はい、大阪に住んでいます。|妹は大阪に住んでいます。|大阪は今日雨です。ルーターを再起動してください。|大阪に住んでいることは忘れて。|大阪|蜜蜂 ルーター",
    "ko": "저는 부산에 살아요|. |꿀벌을 키워요|부산은 아름다워요. 꿀벌은 꽃을 좋아해요.|네, 저는 부산에 살아요.|동생은 부산에 살아요.|부산은 오늘 비가 와요. 공유기를 다시 켜세요.|부산에 산다는 건 잊어줘.|부산|꿀벌 공유기",
    "ar": "أعيش في الإسكندرية|، |أربي النحل|الإسكندرية جميلة. النحل يحب الزهور.|نعم، أعيش في الإسكندرية.|أختي تعيش في الإسكندرية.|الطقس في الإسكندرية ممطر. أعد تشغيل الراوتر.|انس أنني أعيش في الإسكندرية.|إسكندرية|النحل الراوتر",
    "hi": "मैं जयपुर में रहता हूँ| और |मधुमक्खी पालता हूँ|जयपुर सुंदर है। मधुमक्खी को फूल पसंद हैं।|हाँ, मैं जयपुर में रहता हूँ।|मेरी बहन जयपुर में रहती है।|जयपुर में आज बारिश है। राउटर फिर चालू करें।|भूल जाओ कि मैं जयपुर में रहता हूँ।|जयपुर|मधुमक्खी राउटर",
}  # fmt: skip


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize("language", CASES)
def test_the_fact_goes_and_its_neighbours_stay(
    language, with_model, request, system, ada, talk, learn
):
    if with_model:
        request.getfixturevalue("by_meaning")
    fact, joint, neighbour, reply, again, other, later, asked, goes, stays = CASES[language].split(
        "|"
    )
    source, _ = talk(fact + joint + neighbour, reply)
    note, _ = learn(source, fact, fact), learn(source, neighbour, neighbour)
    talk(again, thread="again")
    (of_another,) = talk(other, thread="other")
    talk("?", later, thread="later")
    (asking,) = talk(asked, thread="asking")

    meant = {"notes": [note.id], "sentences": {source.id: [source.content]}}
    services.forget_facts(system, ada, request=asking.id, **meant)

    assert Message.objects.get(id=of_another.id).content == other
    assert Message.objects.get(id=source.id).content == f"[forgotten]{joint}{neighbour}"
    assert source.subject.notes.get().text == neighbour
    left = " | ".join(Message.objects.exclude(id=of_another.id).values_list("content", flat=True))
    assert goes not in left.lower()
    assert [word for word in stays.split() if word not in left.lower()] == []
