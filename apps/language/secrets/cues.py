"""Words that hint at a secret without naming it: what it opens, and what is done with it.

The lists are written as in `labels`.
"""

from .labels import any_of

# What a number opens.
LOCK = any_of("""
    (pad|smart|bike|door)? locks?( screen)?, (lock|key|cash) box, key pad,
    (the|my|our|gun|key|hotel|office) safe, alarm, doors?, gate, intercom, buzzer, opener, disarm*,
    atm, withdraw*, cash (machine|point), entry(?=:), caja fuerte, candado, cerradura, puerta,
    alarma, cajero, coffre, cadenas, porte, portail, alarme, digicode, *tür, *tresor, *schloss,
    alarmanlage, geldautomat*, cassaforte, lucchetto, tastierino, porta, portone, cancello, allarme,
    bancomat, cofre, cadeado, portão, fechadura, kluis, *deur, cijferslot, сейф*, домофон*, двер*,
    замо?к*, калитк*, сигнализаци*, банкомат*, sejf*, domofon*, drzwi, kłódk*, kapı*, kasa(yı|nın)?,
    kilid*, porten, dörr*, pintu, brankas, gembok, [门門][锁鎖禁], 大[门門], 保[险險][箱柜], 玄関,
    金庫, ドア, オートロック, 현관, 도어락, 금고, الخزنة, الباب, القفل, ताल[ाे], दरवाज, तिजोरी
""")
# What is there only to be given a number.
KEYPAD = any_of("""
    pad lock, (lock|key) box, key (pad|safe), smart lock, candado, cadenas, boîte à clés?, digicode,
    zahlenschloss, schlüssel(tresor|kasten), lucchetto, tastierino, cadeado, 도어락
""")
# What may have a lock, and has many other numbers too.
LOCKABLE = any_of("""
    building, garage, locker, shed, office, house, lobby, telefono, téléphone, entrance, storage,
    barrier, suit case, luggage, till, vault, safe, i? phone, ipad, tablet, laptop, computer, pc,
    mac, sim, card, banking, voice mail, screen time, portal, edificio, móvil, tarjeta, immeuble,
    entrée, carte, handy, karte, cartão, подъезд*, карт[аыуе]
""")
TYPING = any_of("""
    (typ(e|es|ed|ing)|punch(es|ed|ing)?)( in)?, enter(s|ed|ing)?,
    (key|tap|put)(s|ed|ped|ting|ing)? in, put(?=[ ][^\\x20]{3,20}[ ]in), press(es|ed|ing)?,
    dial(s|l?ed|l?ing)?, input, tr(y|ied|ying), hit, pon(e|er|es)?, marca*, tecle*,
    introdu[zc]*, ingres*, tap(e|es|ez|er), compose[rz]?, saisi[rs]?, ein(ge|zu)?geben,
    (ein)?(ge)?tipp*, digit(a|e|o|are?|ei|ato), inseri*, toets*, набер*, набра*, набира*, вве[дсл]*,
    ввож*, ввод*, wpis*, wbij, tuşla*, slå, knappa, ketik, masukkan, nhập, [输輸]入, 入力, 押し,
    누르, 눌러, 입력, أدخل, اكتب, डाल
""")
OPENING = any_of("""
    opens?( on)?, opened with, open[^.]{1,30}?[ ]with, (set|programmed|changed)( it)?, mine'?s,
    mine is, takes, needs?, wants, accept(s|ing)?, brauch*, us(e|es|ed|ing), code, combo,
    combination, get(s|ting)? (past|through), abr(e|es|en|ir|o), código, combinaci[oó]n, clave,
    ouvr*, combinaison, öffne*, geht mit, steht auf, kombination, apr(e|ire|o), codice,
    combinazione, откр*, код*, otwier*, kod(u|en|em)?, açıl*, öppna*, buka, 打?[开開], 開[きくけ],
    열[려리], تفتح, يفتح, खुल
""")
COMBINATION = any_of("combo, combina(tion|ción|ison|zione|ção), *kombination")
ENTERING = any_of("""
    (log|sign)(s|g?ed|g?ing)?( (me|you|us))? (in|on)(to)?, unlock(s|ed|ing)?,
    authenticat(e|es|ed|ing),
    (get|gets|getting|let|lets)( (me|you|us|them|him|her|\\w{2,4}self))? in(to|side)?,
    (de|en)crypt(s|ed)?, (protect|secur)(s|ed)?( by)?, i lock, ssh in(to)?, sudo,
    locked( out)?(?![ ]in), inici* sesión, entr(o|ar|as|are|er), acced(o|er|ere), acess(o|ar),
    desbloque*, me connect*, se connecter, déverrouill*, (ein|ge|einge)logg*, logge, an(ge)?meld*,
    melde mich, entsperr*, sblocc*, inlogg*, loggar in, ontgrendel*, захо[жд]*, вхо[жд]*, войти,
    зайти, разблок*, (za)?logu*, (za)?logowa*, odblok*, giriş, masuk, đăng nhập, 登[录錄入陆],
    解[锁鎖], ログイン, (ロック)?解除, 로그인, 잠금, الدخول, लॉग इन, लॉगिन
""")
# A word that opens a file or joins a network is a password, while a number may be anything.
JOINING = any_of("""
    wi fi, wlan, network, hot spot, wpa2?, (zip|pdf|archive|file|vault|wallet)[^.]{1,12}?opens?,
    open[^.]{1,16}?(zip|pdf|archive|vault|wallet)
""")
# Enough for a word that can hardly be anything but a password.
ABOUT_PASSWORDS = any_of("""
    accounts?, admin, root, user( name)?, e mail, gmail, outlook, router, vpn, site, portal, bank,
    strong*, weak, safe, guess*, crack*, hack*, leak*, breach*, reject*, refus*, accept*, invalid,
    incorrect, wrong, lock*, reset, expire[sd], memori[sz]e, remember, usual, characters,
    (won'?t|doesn'?t|not) (take|work*), us(e|ed|ing), chang(e|ed), cuenta, compte, konto, conta,
    аккаунт*, (?<=\\w)@\\w{1,20}[.]\\w{1,9}, (?<!\\w)p(?=:)
""")
REFUSING = any_of("reject(s|ed|ing), refus(es|ed|ing), (won'?t|doesn'?t|not) (accept|take), pass")
CRACKING = any_of("""
    crack(ed)?, guess(ed|able)?(?<!i[ ]guess), hackers?, how (secure|strong), \\w{0,9}pwned, breach,
    leaked, brute forc*, every (site|account), all (of )?my (accounts|logins), for everything
""")
SENDING = any_of("""
    code[^.]{1,16}?(receiv|sent|got)*, scam*, one time, texted, sent me, (by|via|the) text,
    text (from|says|said), sms, authenticator, 2fa, two (factor|step), verif(y|ication),
    (six|6) digits, read( it)? out, (die|eine) tan, смс, 短信, 문자
""")
BACKUP = any_of("""
    2fa, mfa, totp, two (factor|step), authenticator, recover(y|ing)?, bitlocker, filevault,
    emergency kit, lose my phone, activat(e|es|ion), app password, key manually, setup (key|code),
    autenticador, authentificat*, zwei faktor*, dos pasos, двухфактор*, 二段階, [两兩]步
""")

# These name a value as harmless, as `labels.REFERENCE` does.
HARMLESS = any_of("""
    (door|gate|locker|house|unit|box|account|card) (number|no), (?<!apple.)id, address, postal,
    area, seat, train, bus, plate, year, date, (?<!one.)(?<!screen.)time, timeout, price, costs?,
    paid, rent, fee, quot*, budget, amount, total, balance, salary, how (much|many),
    when(?=[ ](did|was|is|do)), level, score, rating, size, count, limit, status, fault, search,
    checkout, colou?r, ssid, called, named?, nick name, gamer tag, host(name)?(?=:|[ ]is), server,
    branch, device, fingerprint, contract, public key, (?<!my.)(?<!the.)pin[ ](the|it|this|that),
    project, referral, invite, tag, produc?to?s?, produit, client[e]?, end(s|ing), last (four|4),
    returns?, (tax|dress|course|paint|friend|sort|building|source|product|bar) code, usuario,
    habitación, vuelo, embarque, precio, cuesta, identifiant, pseudo, chambre, prix, benutzer*, plz,
    zimmer, gutschein*, preis, utente, cap, cep, preço, логин, индекс, квартир*, pocztowy, numara*,
    用[户戶]名, 邮编, 房[间間], 价格, 郵便, 部屋, ユーザー, 우편, 가격, 아이디
""")
POSTAL = any_of("""
    address, deliver*, ship*, courier, parcel, post(al|[ ]office)?, area, locality, city, town,
    village, district, road, street, *nagar, colony, sector, live, india, delhi, mumbai, bengaluru,
    bangalore, chennai, kolkata, hyderabad, pune, jaipur, ahmedabad, ilaa?ke, इलाक, पत[ाे], गा[ँं]व,
    शहर, डाक, क्षेत्र, एरिया, डिलीवरी
""")

# A secret stands on its own, between words like these. Next to any other, a number counts that
# thing or is named by it: "1200 residents", "Latitude 7420".
INSTRUMENT = any_of("""
    with, using, w/, con, avec, mit, com, met, med, przez, через, с, pakai, dengan, bằng
""")
LEADS = any_of("""
    is, was, are, be, *'s, its, it, to, as(?=[ ]\\d), and, or, but, then, so, now, just, still,
    always, yes, yeah, ok, me, us, that, if, would, says?, said, shows?, got, sent, received,
    picked, chose, wrote, have, saved, pasted, put, set, think, sure, believe, gave, digits, plus,
    out, es, el, mandó, est, le, reçu, et, ist, war, lautet, auf, und, e, y, recebi, это, на, и, na,
    цифр*
""")
FOLLOWS = any_of("""
    out, off, up, all, yet, unlocks, seems, looks, sounds, fails,
    is, was, are, and, or, but, then, so, to, on, at, in, into, as, for, from, by, via, if, when,
    after, before, until, because, since, though, while, with, you, we, they, he, she, my, this,
    last, yesterday, tonight, earlier, instead, still, keeps, has, not, there, here, anymore, which,
    that, it, i, a, an, the, too, be, now, again, twice, three, (does|did|is|was|wo)n'?t, works?,
    gets?, came, should, will, would, please, pls, btw, lol, ok, today, es, un, una?, y, en, por,
    para, pero, c'est, et, par, pour, puis, sur, mais, ist, eine?, und, auf, an, am, dann, aber, e,
    sul, per, ma, no, na, em, op, bij, это, и, на, а, ile, vid, på
""")
