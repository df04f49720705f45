"""What people call secrets, and what they call the harmless numbers that look like them.

In the lists a space is optional unless in brackets, `*` stands for an ending or the head of a
compound, and accents do not count. The patterns are for flattened text.
"""

import re

from ..letters import SPACED_LETTER, flattened

_EDGE = f"(?<!{SPACED_LETTER}(?={SPACED_LETTER}))"


def any_of(names: str) -> re.Pattern[str]:
    whole: list[str] = []
    tails: list[str] = []
    for name in sorted(re.split(r",\s+", flattened(names).strip()), key=len, reverse=True):
        pattern = re.sub(r"(?<!\[)\s+", "[ _.-]?", re.sub(r"\|\s+", "|", name.lstrip("*")))
        pattern = re.sub(r"\((?!\?)", "(?:", pattern).replace("*", SPACED_LETTER + "{0,8}")
        (tails if name.startswith("*") else whole).append(pattern)
    either = "|".join([f"{_EDGE}(?:{'|'.join(whole)})", *tails])
    return re.compile(f"(?:{either}){_EDGE}")


PASSWORD = any_of("""
    *pass words?, pass (phrase|code)s?, pas(w|sw|ssw)(o?r?d|rod), pwd?, p/w, psw, my pass,
    pass(?=["']?[ ]?[:=]), (wi fi|wlan|admin|root|login|db|email|router) (pass|key|code),
    (network|wpa2?) (security )?key, *passwort*, *kennwort*, *wachtwoord*, contraseñas?,
    (mi|su|tu|nueva) clave, clave(?=[ ]?:|[ ]del?[ ](?:wi|acceso|banco|correo|router|mi[ ])),
    senhas?, palavra passe, mots? de passe, mdp, code wi fi, parola d'ordine, hasł(o|a|em|u), haśle,
    hesl(o|a|em), парол*, şifre*, parola(m|n|sı|nız)?, *lösenord*, *passord*, *adgangskode*,
    kodeord*, *salasana*, jelsz(ó|av)*, lozink*, kata sandi*, kata laluan, mật khẩu,
    κωδικ* πρόσβασης, كلمة (ال)?(مرور|سر)ي?, باسورد, رمز عبور, סיסמה, סיסמא, पासवर्ड, পাসওয়ার্ড,
    密[码碼], 口令, パスワード, 비밀 번호, 비번, 패스워드, รหัสผ่าน
""")
LOGIN = any_of("""
    creds, credentials, pass(?=[ ](is|was)[ ]), wi fi(?=:|[ ]is[ ]),
    (log|logg(ed|ing)|sign|sign(ed|ing)) in with, login (details|info*), zugangsdaten, identifiants,
    credenciales, credenciais, credenziali
""")
ACCOUNT = any_of("log in, logged in, sign in, account, pass, admin, root, user( name)?")
# What a bare "code" opens, or where it came from.
_GUARDS = """(door|gate|alarm|safe|pad lock|lock|lock box|locker|unlock|key pad|garage|entry|
    entrance|building|intercom|voice mail|guard|sms|text|texted|auth|authentication|authenticator|
    verify|verification|two (factor|step)|login|sign in|bank|*tür|tresor|porte|immeuble|alarme|
    puerta|portal|alarma|porta|portão|portone|allarme|deur|drzwi|domofon*|смс|двер*|домофон*|сейф*|
    подъезд*|card|carte|tarjeta|karte|cartão)"""
_CODE = "(codes?|combination|combo|código|codice|kod|код)"
PIN = any_of(f"""
    (bank|they|it) (just )?texted( me)?, (text|sms)[ ](say|with)[^.]{{1,20}}?[ ]code,
    {_GUARDS} {_CODE}, {_CODE}([ ][^.\\x20]{{1,12}}){{0,4}}?[ ]{_GUARDS},
    (?<!gpio[ ])pins?( (code|number|nummer|kod*))?, m pin, puk, t?otp, 2fa, mfa, pass code,
    authenticator, (access|security|one time|digit|secret) code, one time password, unlocks? with,
    code (they|you|it|the bank) (just )?(sent|texted|emailed),
    code (that )?(we|i)('ve|have)? (just )?(sent|texted|emailed|got|received),
    code you (just )?(got|received), (texted|sent) (me|you) (a|the) code, geheim(zahl|nummer),
    (bestätigungs|sicherheits|verifizierungs|tür|zugangs|einmal)code,
    code (secret|confidentiel|de (vérification|sécurité)|d'accès|reçu), digicode,
    código (de )?(verifica*|seguridad|segurança|acc?ess?o|secreto|sms), nip(?=[ ]es), clave,
    codice (di )?(verifica|sicurezza|segreto|accesso), (verificatie|beveiligings|toegangs)code,
    kod* (weryfikacyjn*|blik), п[иі]н( код*)?, код* (подтверждения|підтвердження|доступа),
    门禁(密)?码, (doğrulama|onay|güvenlik) kod*, engångskod*, portkod*, ověřovací kód*,
    kode verifikasi, mã (xác (nhận|minh|thực)), رمز التحقق, الرقم السري, קוד (ה)?(אימות|סודי),
    ओटीपी, पिन, [验驗][证證][码碼], 暗証番号, (認証|確認)コード, 認証番号, 인증 (번호|코드), รหัสยืนยัน
""")
RECOVERY_CODE = any_of("""
    (recovery|back up|scratch|emergency|2fa|mfa|reset) (codes?|keys?),
    (product|licen[cs]e|activation|set up) key,
    wiederherstellungs(code|schlüssel)*,
    codes? de (récupération|secours), códigos? de (recupera*|respaldo|backup),
    codic[ei] di (recupero|backup), herstelcodes?, kod* (zapasow*|odzyskiwania),
    резервн* код*, код* восстановления, (kurtarma|yedek) kod*, återställningskod*,
    (恢复|备用|備用|復原)(代)?[码碼], (リカバリー?|バックアップ)コード, (복구|백업) 코드
""")
RECOVERY_PHRASE = any_of("""
    seed, mnemonic, wallet, metamask, (recovery|backup|secret|12|24|twelve) (phrase|words?),
    frase (semilla|semente|de recupera*|di recupero), phrase (secrète|de récupération),
    wiederherstellungsphrase, herstelzin, сид фраз*, мнемони*, 助[记記][词詞], シードフレーズ,
    시드 문구
""")
CARD_CODE = any_of("""
    cv[vc]2?, ccv, csc(?=:|[ ]is), sec(urity)? code, (digits|code|numbers?) on the back,
    *prüf(ziffer|nummer), cryptogramme, código de segur*, codice di sicurezza, 安全[码碼],
    セキュリティコード
""")
CARD = any_of("""
    card, visa, master card, amex, cc, tarjeta, (kredit|bank|ec)karte*, kartennummer, carte, cartão,
    carta, kart*, карт*, kortnum*, creditcard*, 卡[号號], 信用卡, 银行卡, カード, 카드, بطاق[ةت]ي?,
    कार्ड
""")
BANK_ACCOUNT = any_of("""
    iban, (bank|checking|savings|current|chequing) (account|acct|details),
    (account|acct|acc|a/c) (number|num|no|#), acct, a/c, routing,
    (wire|transfer|deposit|pay|send|refund|salary)[^.]{1,40}?[ ]account, sort code, aba, bsb, clabe,
    cbu, transit number, konto (nummer*|nr), bankkonto*, bankverbindung, número de (la |mi )?cuenta,
    cuenta (bancaria|corriente|de ahorros?), conta (bancária|corrente|poupança),
    número da (minha )?conta, numéro de compte, compte bancaire, mon rib, conto (corrente|bancario),
    numero di conto, *rekening( nummer)?, numer* (* )?(konta|rachunku), číslo účtu,
    номер* (* )?(счёта|рахунку), (расчётн|банковск)* счёт*, hesap (numara*|no), tilinumero*,
    *számlaszám*, số tài khoản, رقم (ال)?حسابي?, מספר (ה)?חשבון, खाता (संख्या|नंबर),
    [银銀]行[账帐帳][号户號戶], 口座(番号)?, 계좌, เลข(ที่)?บัญชี
""")
NATIONAL_ID = any_of("""
    ssn, ss#, social (security|insurance), my social, national (insurance|id|identity), nino,
    (ni|nhs|sin|tin|pps|ird|medicare|licen[cs]e|dl|identity|identification) (number|no|#),
    my (sin|tin|pan|ni|id number|licen[cs]e), sin(?=[ ]?(:|is)), passports?,
    driv(er'?s?|ing) licen[cs]e, medicare, (id|identity|pan|green|residence) card, residence permit,
    itin, tfn, aadhaa?r, nric, ppsn, hkid,
    (tax|taxpayer|government|citizen|resident|state|emirates|voter|personal) (id|file number), cnic,
    *ausweis*, reisepass*, passnummer, führerschein*, steuer (id|nummer|identifikationsnummer),
    (sozial|renten)versicherungsnummer, ahv*, sécu, sécurité sociale, passeport, carte d'identité,
    permis de conduire, numéro fiscal, dni, (mi|el|su|tu) (nie|rut|rfc), nif, curp, cuil, cédula,
    pasaporte, seguridad social, seguro social, (licencia|carnet|permiso) de conducir, cpf, cnh,
    (meu|o) rg, passaporte, cartão de cidadão, codice fiscale, passaporto, carta d'identità,
    (mia|di) patente, bsn, burgerservicenummer, rijksregisternummer, paspoort*, rijbewijs*, pesel*,
    paszport*, dow[oó]d* osobist*, numer dowodu, praw[oa] jazdy, rodné číslo, cnp, oib, jmbg,
    *паспорт*, снилс, инн, іпн, водительск*, kimlik*, tckn, tc no, pasaport*, ehliyet*, personnum*,
    fødselsnum*, cpr*, henkilötunnu*, hetu, nik, ktp, paspor, cccd, cmnd, căn cước, hộ chiếu, αφμ,
    αμκα, διαβατ*, جواز, الهوية, هويتي, الرقم (القومي|الوطني), کد ملی, תעודת (ה)?זהות, דרכון, आधार,
    पासपोर्ट, 身[份分][证證], [护護]照, 驾(照|驶证), 社保号, マイナンバー, 個人番号, パスポート,
    免許証, 주민 (등록)? 번호, 여권, 운전 면허, บัตรประชาชน
""")
API_KEY = any_of("""
    *api keys?, (access|secret|account|auth|app|licen[cs]e|subscription|signing|encryption|master|
    admin|service) key( (id|base))?, (client|app|api|jwt|webhook|totp|2fa) secret, api schlüssel,
    (clave|clé|chave|chiave|klucz|ключ) (de |d'|da )?api,
    api (ключ*|sleutel|anahtar*|nyckel*|キー|키), 密[钥鑰], 金鑰
""")
PRIVATE_KEY = any_of("""
    priv(ate)? key, (clave|clé|chave|chiave) priv*, private* schlüssel, приватн* ключ*, 私[钥鑰],
    秘密鍵, 개인 키
""")
TOKEN = any_of("""
    *token, *secret, bearer, authorization:[ ]?(basic|token), credentials?, pat, jeton, токен*,
    session (id|cookie), *sess(id|ion)(?==), sid(?==), sig(nature)?(?==), 令牌, トークン, 토큰
""")
KEY = any_of("key, schlüssel, clave, clé, chave, chiave, sleutel, klucz, ключ")
SECRET_QUESTION = any_of("""
    (security|secret|recovery|challenge|verification) q(uestions?)?, security check,
    sicherheitsfrage, geheimfrage,
    pregunta (de seguridad|secreta), question (de sécurité|secrète), pergunta (de segurança|
    secreta), domanda (di sicurezza|segreta), beveiligingsvraag, pytanie (pomocnicze|
    bezpieczeństwa), (секретн|контрольн)* вопрос*, güvenlik soru*, säkerhetsfråga*,
    (安全|密保)[问問][题題], 秘密の質問, 보안 질문, سؤال الأمان
""")
ANSWER = any_of("""
    answer, first (pet|car|school|teacher)('?s name)?, maiden name,
    antwort, respuesta, réponse, resposta, risposta, antwoord, odpowiedź, ответ, ceva[bp]*,
    svar*, 答案, 答え, 답변?, الإجابة, جواب
""")
SECRET_ANSWER = any_of("""
    (security|secret) (answer|word), memorable (word|answer|information|place),
    (mother|mum|mom)'?s maiden name, mädchenname (meiner|ihrer|deiner) mutter,
    nom de jeune fille de (ma|votre|ta) mère, apellido de soltera de (mi|su|tu) madre,
    девичья фамилия (* )?матери, кодовое слово, nazwisko panieńskie (* )?matki, 母親?の旧姓
""")

# Before a label, these make it the name of something harmless: "public key", "loyalty card".
QUALIFIER = any_of("""
    public, primary, foreign, cache, idempotency, partition, sort, loyalty, library, gift, sim,
    membership, rewards?, customer, aws, first, second, final, next, boarding, page,
    electricity, energy, gas, water, utility, broadband, cadeau, fidélité, regalo, presente
""")
REFERENCE = any_of("""
    orders?, invoice, tracking, ticket, ref, reference, serial, s/n, imei, iccid, sku, isbn, ean,
    vin, part, (?<!in[ ])case, claim, policy, booking, reservation, confirmation, parcel, package,
    shipment, transaction, application, flight, model, version, build, firmware, commit, sha, hash,
    error, port, room, flat, apartment, suite, zip, post(al)? code, promo*, coupon, voucher,
    discount, (phone|mobile|cell|member*|customer|employee|loyalty) (number|no|id), phone(?=[ ]?:),
    tel, call, whatsapp, fax, extension, timestamp, (user|trace|message|request) id, user( name)?,
    line, pr, handle, issue, rma, ups, usps, dhl, fedex, bestell*, auftrag*, rechnung*, sendung*,
    buchung*, kundennummer, seriennummer, fehler*, telefon*, handynummer, commande, facture, suivi,
    colis, dossier, erreur, téléphone, pedido, factura, fatura, seguimiento, rastre*, reserva,
    teléfono, erro, ordine, spedizione, errore, prenotazione, zamówieni*, przesyłk*, błąd, заказ*,
    замовленн*, трек*, ошибк*, заявк*, телефон*, sipariş*, kargo, hata, ordernummer, pesanan,
    đơn hàng, طلب, הזמנה, ऑर्डर, [订訂][单單], [单單][号號], 快递, 型号, 错误, 电话, 手机号, 注文,
    予約, 追跡, 型番, エラー, 電話, 주문, 예약, 운송장, 오류, 전화
""")

# "Is", as it stands between a label and its value.
IS = (
    r"(?:\b(?:is|was|are|be|ist|lautet|lauten|sind|es|son|era|est|sont|e|sao|jest|это|ar|er|je"
    r"|adalah|la|ειναι|hai)\b|'s\b|[:=—–是为為は는은]|هي|هو|היא|הוא|คือ)"
)
# All that may stand between a label and a value that plainly belongs to it.
LINK = (
    rf"(?:{IS}|[\s\"'`*>#,.()№-]|\b(?:it|now|to|on|will|should|still|number|num|no|nr|id|code|value"
    r"|here|they|these|le|el|o|numero|nummer|numaram"
    r"|номер|shows|says|reads)\b|号码?|號碼?|番号|번호)"
    r"{0,14}+"
)
_ENDS_IN_QUALIFIER = re.compile(rf"{QUALIFIER.pattern}[ _-]\Z")
_ENDS_IN_REFERENCE = re.compile(rf"{REFERENCE.pattern}{LINK}\Z")


def is_qualified(flat: str, label: re.Match[str]) -> bool:
    start = label.start()
    is_broad = label[0].startswith("acc") or label[0] in ("key", "card", "pass", "token")
    return is_broad and bool(_ENDS_IN_QUALIFIER.search(flat, max(0, start - 14), start))


def is_reference(flat: str, value_start: int) -> bool:
    """Whether the words just before a value call it an order number, a commit or the like."""
    return bool(_ENDS_IN_REFERENCE.search(flat, max(0, value_start - 40), value_start))
