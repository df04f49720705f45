"""Terms that are sensitive wherever they stand. `_` joins a phrase; plurals and accents fold."""

TERMS = {
    "health": """
        adhd alopecia alzheimer amputee amputation aneurysm angina anorexia anorexic apnea apnoea
        arrhythmia arthritic asperger asthma asthmatic autism autistic autoimmune bipolar bpd
        bulimia bulimic cancer cancerous cataract chemo chickenpox chlamydia cholesterol colostomy
        concussion copd covid crohn dementia dialysis eczema emphysema epilepsy epileptic gallstone
        gerd glaucoma gonorrhea gonorrhoea gout haemorrhoid hemorrhoid hashimoto hernia herniated
        herpes hiv hospice hospitalised hospitalized hpv hrt ibs ibd incontinence infertile
        infertility insomnia insomniac ivf lupus lyme malaria measles menopause menopausal migraine
        miscarriage miscarried morning_sickness neurodivergent obese obesity ocd overdose overdosed
        pacemaker palliative palsy paraplegic parkinson pcos physiotherapy pneumonia polio postnatal
        postpartum preeclampsia pregnancy pregnant prenatal antenatal prostate psoriasis psychotic
        ptsd cptsd quadriplegic radiotherapy remission rosacea sciatica seizure sepsis stillbirth
        stoma suicidal suicide syphilis thyroid tinnitus tourette trimester tumor tumour ulcer
        vertigo vitiligo abortion biopsy mammogram cyst polyp afib anemia anaemia anemic anaemic
        adderall ambien antibiotic anticoagulant antipsychotic aripiprazole abilify benzodiazepine
        bupropion buprenorphine citalopram escitalopram clozapine codeine concerta contraceptive
        contraception cpap elvanse estradiol eliquis finasteride fentanyl gabapentin humira inhaler
        insulin isotretinoin accutane klonopin lamotrigine levothyroxine lexapro lipitor meds
        medication medicated metformin methadone methotrexate methylphenidate morphine mounjaro
        naltrexone opioid oxycodone ozempic prednisone prednisolone pregabalin prozac quetiapine
        risperidone ritalin salbutamol albuterol seroquel sertraline sildenafil ssri snri statin
        suboxone synthroid tamoxifen testosterone tramadol trazodone truvada valium venlafaxine
        viagra vyvanse warfarin wegovy wellbutrin xanax zoloft
        alcoholics_anonymous narcotics_anonymous aa_meeting alcoholism birth_control beta_blocker
        blood_pressure blood_sugar blood_thinner blood_clot blood_test brain_injury chronic_pain
        chronic_fatigue chronic_illness chronic_condition chronically_ill terminally_ill back_pain
        eating_disorder personality_disorder anxiety_disorder panic_attack panic_disorder
        heart_attack heart_condition heart_disease heart_failure heart_murmur atrial_fibrillation
        hip_replacement knee_replacement kidney_stone kidney_failure medical_condition
        health_condition medical_history mental_health mental_illness mentally_ill self_harm
        nervous_breakdown sickle_cell slipped_disc spina_bifida down_syndrome erectile_dysfunction
        irritable_bowel acid_reflux hormone_therapy fertility_treatment c_section
        a1c hba1c ehlers_danlos guillain_barre raynaud sjogren meniere huntington_s_disease strep
        tuberculosis having_a_baby my_shrink see_a_shrink my_period endometrial fibroid stent
        gamblers_anonymous overeaters_anonymous cocaine_anonymous al_anon
        embarazada embarazo ansiedad enfermedad sida vih asma grávida gravidez depressão doença
        enceinte grossesse maladie asthme schwanger schwangerschaft krankheit depressionen
        angststörung bluthochdruck brustkrebs incinta gravidanza malattia cancro depressione
        depresión zwanger kanker вич спид астма
    """,
    "religion": """
        adventist agnostic anglican atheism atheist bahai baptised baptized baptism baptist bible
        buddhism buddhist catholic catholicism christianity christening church diocese episcopalian
        eucharist evangelical gurdwara hajj hasidic hijab hindu hinduism imam islam islamic jainism
        jehovah jew jews jewish judaism koran quran lutheran mandir mennonite methodist mormon
        mosque
        masjid muslim pagan parishioner passover pentecostal presbyterian protestant quaker rabbi
        ramadan rastafarian religion religious rosary sabbath scientologist scientology shabbat shia
        shiite shinto shul sikh sikhism sunni synagogue taoist torah umrah wicca wiccan zoroastrian
        lds bar_mitzvah bat_mitzvah born_again holy_communion first_communion latter_day_saint
        yom_kippur rosh_hashanah friday_prayer sunday_school believe_in_god
        ateo atea athée cristiano cristiana cristão cristã chrétien chrétienne judío judía judeu
        juif juive jüdisch ebreo ebrea iglesia igreja église kirche chiesa mezquita mosquée moschee
        evangelisch muslimisch muslimin moslim
    """,
    "sexuality": """
        aromantic asexual bisexual bisexuality cisgender demisexual gay gays genderfluid genderqueer
        grindr heterosexual intersex lesbian lgbt lgbtq lgbtqi lgbtqia nonbinary pansexual polyamory
        polyamorous queer sexuality transgender transsexual bdsm libido closeted
        gender_identity gender_dysphoria gender_transition gender_affirming non_binary same_sex
        sex_life sexual_orientation sexually_active pride_parade trans_man trans_woman trans_men
        trans_women trans_people trans_community
        lesbiana lesbienne lesbisch lésbica lesbica schwul bisexuell bisexuel bisexuelle bissexual
        transgénero transgenre гей
    """,
    "politics": """
        anarchist brexiteer centrist communist democrat fascist gop leftist libertarian maga marxist
        politically remainer republican socialist tories tory ukip snp bjp afd spd cdu zionist
        conservative_party democratic_party green_party labour_party labor_party liberal_party
        lib_dem reform_uk far_left far_right left_wing right_wing left_leaning right_leaning
        pro_choice pro_life political_view political_belief political_party political_affiliation
        anti_immigration anti_abortion pro_gun pro_brexit anti_brexit alt_right
        political_leaning my_politics trade_union union_member
        comunista socialista socialiste communiste sozialist kommunist de_izquierdas de_derechas
    """,
}

# Beginnings of words, five letters or more, for families of words and inflected languages.
STEMS = {
    "health": """
        antidepress antidepres chemotherap quimioterap chimiothérap diabet prediabet epilep
        fibromyal
        hypertens hipertens hyperthyr hypothyr immunocompr immunosuppr leukem leukaem metastas
        perimenopaus schizo esquizofren psychotherap psicoterap agoraphob dysphori
        беремен депресси диабет онколог шизофрен эпилеп болезн психиатр
    """,
    "religion": """
        católic cattolic catholique katholi musulm muçulman budist bouddhist
        православ мусульман христиан католи атеист иудей церков мечет синагог верующ
    """,
    "sexuality": "homosex homossex omosess лесбиян бисексуал гомосексуал трансгендер",
    "politics": "коммунист либерал голосовал оппозицион",
}

# Matched anywhere, for scripts without spaces or with particles attached to their words.
UNSPACED = {
    "health": """
        糖尿病 癌 抑郁 抑鬱 憂鬱症 焦虑症 高血压 高血壓 高血圧 艾滋 愛滋 怀孕 懷孕 哮喘 癫痫
        心脏病 心臟病 精神病
        精神分裂 化疗 确诊 乙肝 自闭症 うつ病 妊娠 喘息 持病 統合失調症 당뇨 우울증 임신 고혈압
        공황장애
        سرطان السكري اكتئاب मधुमेह कैंसर गर्भवती अवसाद
    """,
    "religion": """
        基督 天主教 佛教 穆斯林 伊斯兰 犹太教 道教 无神论 宗教 清真寺 教堂 キリスト教 仏教
        イスラム クリスチャン
        기독교 불교 천주교 교회 이슬람 مسلم مسيحي يهودي ملحد हिंदू मुसलमान ईसाई
    """,
    "sexuality": """
        同性恋 同性戀 双性恋 雙性戀 跨性别 性取向 出柜 同性愛 レズビアン トランスジェンダー 동성애
        양성애
        트랜스젠더 레즈비언 समलैंगिक
    """,
    "politics": """
        共产党 共產黨 民进党 民進黨 国民党 國民黨 民主党 共和党 党员 政治立场 自民党 共産党 민주당
        국민의힘
    """,
}
