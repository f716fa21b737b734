//! The words with which people state facts about themselves, and the words that rule a statement out.
//!
//! Each table holds lower-case phrases of both languages, separated by `|`. `profile::rules` puts them together.

// Subjects

pub const I: &str = "i|我|本人";
pub const I_AM: &str = "i'm|im|i am|我是|我也是|我就是";
pub const I_HAVE: &str = "i have|i've|i've got|i have got|i also have|i do have|i already have|i now have|\
    i currently have|we have|我有|我家有|我家里有|我们家有|我还有|我患有";
pub const MY: &str = "my|我的|我|我家|我们家";
pub const IS_MY: &str = "is my|是我|是我的";
pub const AS_A: &str = "as a|as an|作为一名|作为一个|我作为";
pub const REMIND_ME: &str = "remind me|提醒我";

// The frame of a sentence

/// What ends a clause.
pub const BREAKS: &str = ",|;|:|-|–|—|(|，|；|：|（|…|but|so|because|since|although|though|which|while|as i|and i|\
    and my|and it|and can|and what|and how|但是|所以|因为";
/// These turn from a statement to the matter in hand.
pub const CONTRASTS: &str = "but|但|不过|可是";
/// What joins two things said of one subject.
pub const JOINTS: &str = "and|，";
/// What may stand right before the subject of a statement.
pub const LEAD_INS: &str = "and|as|but|so|because|since|although|though|while|actually|also|btw|considering|fyi|given|\
    given that|hello|hey|hi|honestly|know that|note that|now|oh|ok|okay|personally|please|plus|remember|remember that|\
    forget|forget that|in mind|in mind that|well|yeah|yes|其实|因为|而且|但|但是|不过|另外|所以|现在|平时|目前|记住|\
    请|记得|毕竟|正好|虽然|可是|明天|下周|到时候";
/// What may stand between the subject and its verb without changing the sense.
pub const ADVERBS: &str = "absolutely|actually|already|also|always|completely|currently|deathly|deeply|definitely|do|\
    extremely|finally|firmly|generally|genuinely|greatly|highly|honestly|just|kinda|mainly|mildly|mostly|much|now|\
    particularly|personally|pretty|quite|really|recently|seriously|severely|simply|still|strictly|strongly|totally|\
    truly|typically|usually|utterly|vastly|very|也|还|很|挺|真的|特别|特|非常|超|超级|比较|更|最|一直|一向|向来|从小|\
    就|都|其实|现在|目前|平时|个人|自己|本身|确实|已经|刚|刚刚|最近|主要|这个人|这人|还是|实在|完全|intensely|\
    primarily|passionately|thoroughly|vehemently";
/// Chinese has no tense. After a time such as 去年, only these verbs of change tell of what still holds.
pub const CHANGES_ZH: &str = "搬到|搬去|搬离了|搬家了|定居在|入职了|跳槽到|跳槽去了|离职了|辞职了|毕业于|开了一家|改名叫|刚满|\
    结婚了|离婚了|退休了|怀孕了|养了|确诊了|被诊断为|戒了|戒掉了|完成了|做完了|取消了|已经";
/// These make their clause a question.
pub const QUESTIONS: &str = "?|？|吗|呢|什么|啥|哪|谁|怎么|多少|几岁|多大|是不是|有没有|是否|能不能|该不该";
/// These open a request.
pub const REQUESTS: &str = "any ideas|any tips|can you|could you|do you|give me|help me|how|please|recommend|suggest|\
    tell me|what|where|wondering|帮我|请|给我|推荐|想问|想请教";
/// These date a value to a time that is over.
pub const BYGONE: &str = "as a child|as a kid|back then|when i was|小时候|那时候|当时|以前";
/// These tie a statement to the moment.
pub const PASSING: &str = "at the moment|for now|for this|here|last night|right now|this morning|this once|this time|\
    this week|this weekend|today|tonight|yesterday|今天|今晚|这次|这回|暂时|刚才|昨天|这会|待会|酒店|宾馆";
/// These open an object that means nothing outside the conversation, or that makes an idiom.
pub const VAGUE: &str = "a bit|a lot|about|all of|all the|all these|all those|anything else|both|everything|her|him|\
    his|how|it|its|most|much|one|ones|option|so|some of|that|the first|the former|the last|the latter|the one|\
    the other|the second|the third|the way|their|them|these|this|those|to admit|to ask|to be honest|to believe|\
    to bother|to break it|to hear|to interrupt|to know|to say|to see|to think|too|what|when|where|的|得|了|着|第|上面|\
    前者|后者|这|那|过|is|are|myself";
/// Anywhere in an object, these show that it is about the conversation.
pub const POINTING: &str = "advice|idea|ideas|sound of|suggestion|suggestions|the concept|this one|that one|tip|tips|\
    you|your|yours|你|您|它|他|她|这个|那个|这些|那些|这样|那样|这种|这家|这里|这儿|那里|那儿|这句|这一|建议|主意|\
    说法|思路|点子|this|these|options|the thought";
/// An English noun phrase does not run across these.
pub const LINKS: &str = "about|at|by|for|from|in|like|no|not|of|on|that|to|who|with|without|不|没";
/// What follows a short value without being a part of it.
pub const TRAILERS: &str = "again|ago|already|and|any more|anymore|as|at|before|by|in|last|next|now|on|these days|\
    this|today|tomorrow|tonight|when|where|who|with|yesterday|for|了|啦|呢|啊|呀|哦|已经|那边|这个|due to";
/// Times still to come.
pub const LATER: &str = "as soon as|before friday|before monday|by end of|by friday|by monday|by next|by saturday|\
    by sunday|by the end of|by thursday|by tuesday|by wednesday|later today|next month|next week|on friday|on monday|\
    on saturday|on sunday|on thursday|on tuesday|on wednesday|tomorrow|tonight|within 24 hours|明天|后天|下周|下个月|\
    月底|周一|周二|周三|周四|周五|周六|周日|稍后";
pub const NEGATIONS: &str = "can't|cannot|don't|never|no|not|won't|不|别|没";

// Who the user is

pub const NAME_IS: &str = "name is|name's|full name is|first name is|名字是|名字叫|姓名是";
pub const CALLED: &str = "go by|changed my name to|叫|名叫|改名叫";
pub const AGE_OPENINGS: &str = "turned|今年|已经|刚满";
/// What may follow a number that is an age.
pub const YEARS: &str = "years old|year old|yo|and |now|last |岁|周岁";
/// Words that stand where a name would, and are none.
pub const NOT_NAMES: &str = "bed|bus|car|denial|fear|home|hope|myself|night|peace|train|work|我|你|他|她|它|这|那|的|\
    了|不|也|就|都|还|可|但|只|总|别|车|外卖|个|人|们|一|来|去|要|正|像|算|其|前|现";
/// What may follow a noun and leave it the head of its phrase.
pub const AFTER_HEADS: [&str; 7] = ["", "的", "named", "called", "myself", "too", "aged"];
/// "I am Catholic" gives no name.
pub const ADJECTIVE_ENDINGS: &str = "an|ed|ese|ic|ing|ish|ist";
pub const BIRTHDAY_IS: &str = "birthday is|birthday is on|birthday's|date of birth is|生日是|生日在|生日是在";
pub const BORN: &str = "was born in|was born on|grew up in|come from|出生在|出生于|来自|老家是|老家在|家乡是|家乡在";
pub const FROM: &str = "from|originally from";
pub const PEOPLES: &str = "american|australian|brazilian|british|canadian|chinese|dutch|french|german|indian|irish|\
    italian|japanese|korean|mexican|spanish|left-handed|muslim|jewish|christian|buddhist|hindu|an introvert|\
    an extrovert|中国人|北京人|上海人|天津人|重庆人|广东人|四川人|云南人|湖南人|湖北人|河南人|河北人|山东人|山西人|\
    江苏人|浙江人|福建人|陕西人|东北人|北方人|南方人|回族|左撇子";
pub const SPEAKS: &str = "speak|speak fluent|fluent in|native language is|first language is|母语是";
pub const EMAIL_IS: &str = "email is|email address is|new email is|邮箱是|邮箱地址是";
pub const PHONE_IS: &str = "phone number is|mobile number is|new number is|电话是|电话号码是|手机号是|手机号码是";

// How they live

pub const LIVES_IN: &str = "live in|moved to|relocated to|living in|based in|住在|家住|家在|搬到|搬到了|搬去|搬去了|\
    定居在";
pub const DWELLS: &str = "live in a|live in an|live alone|live with|live near|live on a|moved house|rent a|rent an|\
    own a|own an|住的小区|住的那个小区叫|住的小区叫|一个人住|独居|搬家了";
/// Places smaller than a town, which do not contradict one.
pub const NEIGHBOURHOODS: &str = "小区|花园|家园|公寓|楼|附近|宿舍|郊区|市区|乡下|家里|旁边";
/// What people move to without moving house.
pub const NOT_HOMES: &str = "android|aws|azure|chrome|docker|firefox|gcp|git|github|gitlab|gmail|ios|iphone|java|jira|kotlin|\
    kubernetes|linux|mac|macos|mongodb|mysql|notion|postgres|postgresql|python|react|rust|slack|typescript|ubuntu|vim|\
    vs code|windows|room|floor|desk|会议室|办公室|工位|房间|卧室|客厅|隔壁|楼上|楼下|云上";
/// With these, a value may stand beside an earlier one, or be over again.
pub const BESIDES: &str = "also|as well|came back|moved back|on the side|part-time|then|too|volunteer|work for|兼职|业余|志愿|后来|\
    也在|也是|搬回";
/// With these, what was done may not have finished the matter.
pub const IN_VAIN: &str = "but|although|though|half|partly|但|不过|可是|一半";
/// These join the errands of one task.
pub const AND: &str = "and|和|还有|以及|、";
/// What people are allergic to in jest.
pub const PET_HATES: &str = "bureaucracy|commitment|drama|exercise|math|maths|meetings|mondays|mornings|nonsense|paperwork|work|\
    数学|上班|加班|学习|开会|早起|浪漫";
pub const ADDRESS_IS: &str = "address is|home address is|new address is|住址是|家庭住址是";
pub const WORKS_AT: &str = "work at|work for|working at|employed by|employed at|started working at|started a job at|\
    started a new job at|got a job at|got a new job at|就职于|任职于|入职了|跳槽到|跳槽到了|跳槽去了";
pub const WORKS_AS: &str = "work as a|work as an|working as a|working as an|was promoted to|got promoted to|\
    been promoted to|职业是|职位是";
pub const WORKS: &str = "work in|work from home|work remotely|work nights|work part-time|work full-time|run a|run an|\
    teach|majored in|majoring in|graduated from|graduated with|study at|毕业于|从事|经营着|开了一家|专业是";
pub const IN_CHARGE: &str = "manage|lead|run|maintain|oversee|in charge of|responsible for|负责|主管|管理";
pub const CHARGES: &str = "team|teams|department|servers|infrastructure|platform|lab|shop|clinic|practice|团队|部门|服务器|系统|\
    平台|业务";
pub const TIME_ZONE_IS: &str = "timezone is|time zone is|时区是";
pub const AT_WORK: &str = "工作|上班|任职|任教";
/// Where someone works, as against for whom.
pub const IN_A_PLACE: &str = "在家|在家里|在国外|在外地|在北京|在上海|在广州|在深圳|在天津|在重庆|在杭州|在南京|\
    在成都|在武汉|在西安|在苏州|在香港";
pub const NOT_EMPLOYERS: &str = "找|努力|认真|忙|做|想|考虑|准备|换|等|加班|晚上|周末|路上|时|的|中|家";
pub const JOBS: &str = "accountant|actor|analyst|architect|artist|assistant|attorney|baker|banker|barista|carpenter|\
    cashier|chef|consultant|contractor|coordinator|dentist|designer|developer|director|doctor|editor|electrician|\
    engineer|entrepreneur|farmer|firefighter|founder|freelancer|journalist|lawyer|lecturer|librarian|manager|marketer|\
    mechanic|midwife|musician|nurse|officer|paramedic|pharmacist|photographer|physician|pilot|plumber|producer|\
    professor|programmer|psychologist|researcher|scientist|specialist|student|surgeon|teacher|technician|therapist|\
    translator|vet|waiter|waitress|writer|老师|教师|医生|护士|律师|工程师|程序员|设计师|会计|学生|研究生|经理|司机|\
    厨师|记者|编辑|作家|撰稿人|摄影师|公务员|警察|销售|教授|研究员|自由职业者|主妇";
pub const ARTICLES: &str = "a|an|一名|一个|一位|个|名";
pub const COUNTS: &str = "a|an|one|two|three|four|five|six|1|2|3|4|5|6|twin|个|只|一个|两个|三个|四个|一只|两只|三只|\
    一条|两条|一对";
pub const RELATIVES: &str = "aunt|baby|best friend|boss|boyfriend|brother|brothers|child|children|colleague|cousin|\
    dad|daughter|daughters|father|fiance|fiancee|girlfriend|grandchildren|grandfather|grandmother|husband|kid|kids|\
    mom|mother|mum|nephew|niece|partner|roommate|siblings|sister|sisters|son|sons|uncle|wife|妻子|老婆|丈夫|老公|爱人|\
    孩子|儿子|女儿|父亲|母亲|爸爸|妈妈|哥哥|姐姐|弟弟|妹妹|表哥|表姐|表弟|表妹|堂哥|堂姐|堂弟|堂妹|叔叔|婶婶|舅舅|\
    舅妈|姑姑|阿姨|孙子|孙女|男朋友|女朋友|同事|上司|下属|老板|室友|闺蜜";
pub const PETS: &str = "beagle|cat|cats|dog|dogs|hamster|horse|kitten|labrador|parrot|poodle|puppy|rabbit|retriever|\
    terrier|turtle|猫|狗|兔子|仓鼠|鹦鹉|乌龟|金毛";
pub const KEEPS: &str = "adopted a|adopted an|养了|养着";
pub const IS_NAMED: &str = "is called|is named|name is|叫|名叫|名字是";
pub const STANDING: &str = "married|divorced|widowed|retired|pregnant|unemployed|self-employed|a single mom|\
    a single mother|a single dad|a single father|a single parent|结婚了|离婚了|退休了|怀孕了|单身|a mother|a father|\
    a mom|a dad|a parent";
pub const AILMENTS: &str = "adhd|anemia|arthritis|asthma|asthmatic|autism|autistic|diabetes|diabetic|eczema|epilepsy|\
    high blood pressure|high cholesterol|hypertension|ibs|insomnia|migraines|sensitive skin|dry skin|oily skin|糖尿病|\
    高血压|高血脂|哮喘|关节炎|颈椎病|胃病|鼻炎|痛风|心脏病|失眠症|偏头痛";
pub const SUFFERS: &str = "suffer from|was diagnosed with|been diagnosed with|被诊断为|确诊了";
pub const OWNS: &str = "drive a|drive an|用的是|手里用的是|用的手机是|开的是|车是|手机是|电脑是";
pub const HABITUALLY: &str = "usually|normally|typically|regularly|often|rarely|seldom|每天|每周|每晚|每年|经常|常常|\
    通常|平时|很少";
pub const HABIT_IS: &str = "习惯|从不|从来不";
pub const ROUTINES: &str = "attend|bake|commute|cook|cycle|drink|exercise|get up|go|jog|meditate|play|practice|\
    practise|read|run|swim|take|train|volunteer|wake up|walk|work|work out|buy|eat|shop|sleep|use|watch|wear|跑步|\
    晨跑|锻炼|健身|游泳|散步|做饭|喝|写|练|骑|开车|起床|睡|网购|用";
pub const REGULARLY: &str = "a day|a week|daily|each week|every day|every evening|every morning|every night|\
    every week|every weekend|every monday|every tuesday|every wednesday|every thursday|every friday|every saturday|\
    every sunday|mondays|tuesdays|wednesdays|thursdays|fridays|saturdays|sundays|weekdays|weekends";

// What must be respected

pub const ALLERGIC_TO: &str = "allergic to|intolerant to|intolerant of";
pub const ALLERGY: &str = "allergy|allergies|intolerance|过敏|不耐受";
pub const DIETS: &str = "vegan|a vegan|a strict vegan|vegetarian|a vegetarian|a strict vegetarian|pescatarian|\
    a pescatarian|gluten-free|gluten free|dairy-free|lactose intolerant|lactose-intolerant|gluten intolerant|celiac|\
    coeliac|keto|teetotal|keep kosher|went vegan|went vegetarian|吃素|素食者|素食主义者|乳糖不耐";
pub const FOLLOWS: &str = "follow|following|adhere to|stick to|maintain|eat|on|believe in";
pub const DOES_NOT_EAT: &str = "don't eat|dont eat|do not eat|never eat|can't eat|cannot eat|can not eat|\
    can't consume|cannot consume|don't consume|do not consume|don't drink|do not drink|never drink|can't drink|\
    cannot drink|only eat|不吃|不能吃|吃不了|从不吃|从来不吃|不喝|不能喝|喝不了|只吃|忌口";
/// These make it a matter of meals, not of diet.
pub const NOT_FOODS: &str = "another|breakfast|dinner|enough|lunch|out|until|well|下了|饭|早餐|了|亏|那一套";
pub const NO_LONGER_EATS: &str = "no longer eat|no longer drink|stopped eating|不再吃|不再喝";
pub const ACCESS_NEEDS: &str = "blind|legally blind|color blind|colorblind|color-blind|colour blind|colourblind|\
    colour-blind|deaf|dyslexic|dyslexia|hard of hearing|low vision|visually impaired|in a wheelchair|\
    a wheelchair user|use a wheelchair|use a screen reader|色盲|色弱|盲人|坐轮椅|听力障碍|视力障碍|阅读障碍";

// What they like

pub const LIKES: &str = "adore|enjoy|favor|favour|like|love|prefer|prioritise|prioritize|tend to prefer|value|\
    insist on|swear by|learn best|work best|gravitate towards|喜欢|爱吃|爱喝|爱看|爱听|爱玩|热爱|喜爱|偏爱|偏好|钟爱|\
    酷爱";
pub const HAS_LIKED: &str = "loved|enjoyed|preferred|been a fan of|been into|been passionate about";
pub const DISLIKES: &str = "abhor|avoid|can't stand|cannot stand|can not stand|can't tolerate|cannot tolerate|despise|\
    detest|dislike|do not care for|do not enjoy|do not like|don't care for|don't enjoy|don't like|dont like|\
    don't really like|don't really enjoy|don't particularly enjoy|don't believe in|do not believe in|hate|loathe|\
    object to|oppose|refuse to|steer clear of|stay away from|tend to avoid|try to avoid|must avoid|never liked|\
    will never|不喜欢|不太喜欢|不爱|不太爱|讨厌|受不了|反感|吃不惯|can't handle|cannot handle|can't bear|cannot bear|\
    don't trust|do not trust|distrust|don't support|do not support|struggle to enjoy";
pub const KEEN: &str = "a big fan of|a fan of|a huge fan of|an avid|afraid of heights|against|averse to|fond of|into|\
    not a big fan of|not a fan of|not a huge fan of|not comfortable with|not fond of|not interested in|not into|\
    not keen on|not really into|obsessed with|only interested in|opposed to|passionate about|sensitive to|\
    terrified of|uncomfortable with|uninterested in|a firm believer in|a strong believer in|an advocate for|\
    committed to buying|committed to using|afraid of flying|not willing to|unwilling to|partial to|prone to";
pub const LEANINGS: &str = "aversion|bias against|disdain|dislike|distaste|fear of|fondness|objection|passion for|\
    phobia|preference|soft spot|stance against";
pub const NO_INTEREST: &str = "no interest in|little interest in|zero interest in|no desire to";
pub const ONLY: &str = "only|exclusively|never|will only|will not|won't|don't|do not";
pub const CONSUMES: &str = "buy|consider|consume|drink|drive|fly|listen|play|purchase|read|shop|smoke|stay|travel|use|\
    watch|wear|book|date|dine|participate|support|visit";
pub const DISTASTEFUL: &str = "boring|distracting|ineffective|off-putting|tedious|unappealing|unbearable|unpleasant";
pub const FEELS_ABOUT: &str = "情有独钟|不感兴趣|没兴趣|着迷";
pub const FAVOURITE: &str = "favorite|favourite|all-time favorite|all-time favourite|最喜欢的|最爱的";
pub const HOBBY_IS: &str = "hobby is|hobbies are|hobbies include|passion is|preference is|爱好是|兴趣是|兴趣爱好是";
/// The English names of what may be a favourite.
pub const FAVOURED: &[(&str, &str)] = &[
    ("colour", "color|颜色"),
    ("food", "食物|菜"),
    ("film", "movie|电影"),
    ("book", "书"),
    ("song", "歌"),
    ("singer", "歌手"),
    ("writer", "author|作家"),
    ("sport", "运动"),
    ("fruit", "水果"),
    ("drink", "饮料"),
    ("city", "城市"),
    ("season", "季节"),
    ("animal", "动物"),
];

// What they want and have to do

/// Things that people do themselves, later. To "need to book" or "cancel" something is a request for now.
pub const ERRANDS: &str = "apply for|call|collect|file|pick up|register|renew|sign|submit|续签|续费|报名|提交|缴|寄|给";
pub const INTENDS: &str = "want to|plan to|planning to|hope to|intend to|打算|计划|准备|想";
/// Far enough off to make a wish a goal.
pub const ONE_DAY: &str = "next year|one day|someday|by the end of the year|within a year|明年|后年|将来|今年内";
pub const GOAL_IS: &str = "goal is|main goal is|long-term goal is|dream is|ambition is|目标是|梦想是|理想是|愿望是";
pub const STRIVES: &str = "want to become|hope to become|want to lose|want to quit|aim to|plan to retire|plan to move|\
    training for|saving for|saving up for|studying for|trying to lose|trying to quit|planning to move|\
    planning to retire|learning to|想成为|立志|在备考|正在备考|在攒钱|正在学|在学习|打算考|想考|准备考|计划考";
pub const LEARNS: &str = "learning|studying|want to learn";
pub const MUST: &str = "还得|need to|have to|must|got to|得|需要|必须|要";
pub const STILL_MUST: &str = "still need to|still have to|mustn't forget to|明天得|明天要|下周要|下周得|后天要|\
    月底前要";
pub const DID: &str = "booked|bought|called|emailed|filed|fixed|ordered|paid|picked up|renewed|returned|scheduled|\
    sent|signed|submitted|已经|已";
pub const FINISHED: &str = "finished|completed|done with|cancelled|canceled|no longer need to|完成了|做完了|取消了|\
    不用再";
/// Verbs whose past a stemmer does not know.
pub const IRREGULAR_PASTS: &[(&str, &str)] = &[("bought", "buy"), ("paid", "pay"), ("sent", "send")];
/// Words that say only that something is done.
pub const DONE: &str = "已经 完 好 过 给 把";
pub const NO_LONGER: &str = "no longer|不再";
pub const NO_LONGER_LIKES: &str = "no longer like|no longer love|no longer enjoy|no longer prefer|不再喜欢";
pub const MOVED_OUT: &str = "no longer live in|moved away from|moved out of|不住在|不再住在|搬离了";
/// What ends without having been a fact.
pub const MOODS: &str = "afraid|angry|anxious|care|confused|feel|know|need|nervous|remember|sure|think|understand|\
    want|worried|worry|觉得|担心|害怕|纠结|焦虑|说|犹豫";
pub const GAVE_UP: &str = "quit|gave up|stopped|戒了|戒掉了";
/// These show a stop on the way, not the end of a habit.
pub const HALTS: &str = "a|after|at|by|hope|off|on|the|there|to|trying";
pub const LEFT: &str = "left my job at|no longer work at|no longer work for|quit my job at|resigned from";
pub const NOT: &str = "don't|dont|do not|not";
pub const ANY_MORE: &str = "anymore|any more|any longer|了";

// What an assistant undertakes

pub const WILL: &str = "will|'ll|going to|promise to|会|将|一定会|到时会|到时候会|稍后会|明天会|明天";
pub const FOLLOWS_UP: &str = "call you|check back|contact you|email you|follow up|get back to you|keep you posted|\
    keep you updated|let you know|notify you|remind you|text you|update you|提醒你|提醒您|通知你|通知您|联系你|联系您|\
    跟进";
pub const DELIVERS: &str = "book|call|check|email|file|have|order|prepare|refund|schedule|send|submit|update|发给你|\
    发给您|给你发|给您发";

// What a question asks for

/// Each list of attributes, with the words of a question that they answer.
pub const ASKED: &[(&[&str], &str)] = &[
    (
        &["name", "form of address", "age", "home", "origin", "job title", "employer", "family", "pet", "hobby"],
        "who am i|know about me|remember about me|about myself|describe me|introduce me|introduce myself|我是谁|了解我|关于我|\
        介绍一下我|自我介绍",
    ),
    (&["name", "form of address"], "my name|am i called|我叫什么|我叫啥|我的名字|我姓什么|称呼我"),
    (
        &["age", "birthday"],
        "how old am i|how old i am|my age|my birthday|was i born|我多大|我几岁|我今年多|我的年龄|我的生日|我生日",
    ),
    (
        &["home", "housing", "address"],
        "do i live|where i live|my address|my city|near me|in my area|am i based|did i move|weather|我住|我家在|我的地址|我家附近|天气",
    ),
    (
        &["origin"],
        "am i from|where i'm from|my hometown|my nationality|i grow up|was i born|我是哪里人|我的老家|我老家|我的家乡",
    ),
    (
        &["job title", "employer", "work"],
        "do i work|where i work|for a living|my job|my employer|my company|my occupation|my profession|my career|my resume|\
        my cv|我的工作|我的职业|我在哪工作|我在哪里工作|我在哪上班|我是做什么|我做什么工作|我的公司|简历",
    ),
    (
        &["family"],
        "my family|my wife|my husband|my partner|my kids|my children|my son|my daughter|am i married|我的家人|我老婆|\
        我妻子|我老公|我丈夫|我孩子|我的孩子|我儿子|我女儿|几个孩子",
    ),
    (&["pet"], "my pet|my pets|my dog|my cat|any pets|宠物|我的猫|我的狗"),
    (
        &["diet", "allergy", "favourite food", "health"],
        "allergic|allergies|bake|breakfast|cook|dessert|diet|dinner|dish|dishes|eat|food|lunch|meal|meals|menu|recipe|recipes|\
        restaurant|restaurants|snack|snacks|吃|菜|餐|食谱|过敏|忌口|外卖|做饭",
    ),
    (&["health", "allergy"], "my health|exercise|medication|medicine|symptoms|workout|健康|药|锻炼|症状"),
    (&["accessibility"], "flight|hotel|trip|venue|酒店|旅行|航班"),
    (
        &["hobby", "likes", "dislikes"],
        "do i like|do i enjoy|do i dislike|do i hate|my hobby|my hobbies|my preferences|我喜欢什么|我的爱好|\
        我讨厌什么",
    ),
    (&["goal"], "my goal|my goals|我的目标|我的梦想"),
    (&["task"], "my tasks|to-do|todo|do i need to do|do i have to do|待办|我要做什么"),
    (&["language"], "do i speak|my native language|我的母语"),
    (
        &["email", "phone", "contact channel"],
        "my email|my phone number|contact me|reach me|我的邮箱|我的电话|我的手机号|联系我",
    ),
];
