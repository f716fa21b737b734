//! The words around names, and the words that point back at them. Phrases are separated by `|`.

/// A canonical noun, and the words for it in both languages.
pub type Nouns = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
pub const PERSON_ROLES: Nouns = &[
    ("sister", "sister|姐姐|妹妹"), ("brother", "brother|哥哥|弟弟"), ("mother", "mother|mom|mum|妈妈|母亲"),
    ("father", "father|dad|爸爸|父亲"), ("wife", "wife|妻子|老婆"), ("husband", "husband|丈夫|老公"), ("son", "son|儿子"),
    ("daughter", "daughter|女儿"), ("cousin", "cousin|表哥|表姐|表弟|表妹|堂哥|堂姐|堂弟|堂妹"), ("aunt", "aunt|姑姑|姨妈"),
    ("uncle", "uncle|舅舅|叔叔"), ("niece", "niece|侄女|外甥女"), ("nephew", "nephew|侄子|外甥"),
    ("grandmother", "grandmother|grandma|奶奶|外婆"), ("grandfather", "grandfather|grandpa|爷爷|外公"),
    ("partner", "partner|girlfriend|boyfriend|fiancé|fiancée|女朋友|男朋友|女友|男友|合伙人"),
    ("friend", "friend|buddy|朋友|好友|闺蜜"), ("colleague", "colleague|coworker|co-worker|teammate|同事"),
    ("manager", "manager|boss|supervisor|经理|老板|上司|领导|主管"), ("client", "client|customer|客户"),
    ("doctor", "doctor|dentist|physician|医生|大夫"), ("therapist", "therapist|咨询师"), ("lawyer", "lawyer|attorney|律师"),
    ("teacher", "teacher|tutor|professor|instructor|老师|教授"), ("coach", "coach|trainer|教练"), ("mentor", "mentor|导师"),
    ("neighbour", "neighbour|neighbor|邻居"), ("classmate", "classmate|同学"), ("roommate", "roommate|flatmate|室友"),
    ("contact", "point of contact|contact person|联系人"), ("landlord", "landlord|房东"), ("author", "author|作者|作家"), ("accountant", "accountant|会计"),
];

#[rustfmt::skip]
pub const ORGANISATION_ROLES: Nouns = &[
    ("supplier", "supplier|vendor|供应商|供货商|厂家"), ("company", "company|firm|startup|employer|inc|corp|ltd|llc|公司|集团"),
    ("bank", "bank|银行"), ("school", "school|university|college|学校|大学|学院|中学|小学"), ("hospital", "hospital|clinic|医院|诊所"),
    ("airline", "airline|airlines|airways|航空公司"), ("band", "band|乐队"), ("brand", "brand|品牌|牌子"), ("agency", "agency|中介"),
];

#[rustfmt::skip]
pub const PLACE_ROLES: Nouns = &[
    ("restaurant", "restaurant|bistro|diner|餐厅|餐馆|饭馆|菜馆|食府|酒楼|烤鸭店|火锅店|小吃店"), ("cafe", "cafe|café|coffee shop|咖啡馆|咖啡厅|咖啡店"),
    ("hotel", "hotel|hostel|resort|inn|酒店|宾馆|民宿|客栈"), ("shop", "shop|store|商店|书店|超市"), ("city", "city|town|hometown|城市|老家"),
    ("country", "country|国家"), ("museum", "museum|博物馆|博物院|美术馆"), ("park", "park|公园"), ("gym", "gym|健身房"),
    ("attraction", "attraction|景点|景区"),
];

#[rustfmt::skip]
pub const PRODUCT_ROLES: Nouns = &[
    ("book", "book|novel|memoir|本书|小说|书籍"), ("film", "film|movie|documentary|电影|纪录片"), ("show", "tv show|series|sitcom|电视剧|部剧"),
    ("game", "game|游戏"), ("song", "song|首歌|歌曲"), ("album", "album|专辑"), ("podcast", "podcast|播客"), ("app", "app|软件"),
    ("phone", "phone|手机"), ("laptop", "laptop|电脑"), ("car", "car|辆车|汽车"), ("camera", "camera|相机"), ("product", "product|产品"),
];

#[rustfmt::skip]
pub const ID_ROLES: Nouns = &[
    ("order", "order|orders|orderid|订单"), ("ticket", "ticket|tickets|ticketid|工单"), ("invoice", "invoice|发票"),
    ("booking", "booking|bookingid|reservation|reservations|confirmation|预订|预约"), ("shipment", "shipment|tracking|parcel|快递|运单"),
];

#[rustfmt::skip]
pub const OTHER_ROLES: Nouns = &[
    ("plan", "plan|proposal|方案|计划"), ("project", "project|项目"), ("contract", "contract|合同"), ("report", "report|报告"),
    ("meeting", "meeting|会议"), ("course", "course|课程"), ("recipe", "recipe|菜谱|食谱"), ("event", "event|活动"),
    ("dog", "dog|puppy|pup|狗|狗狗"), ("cat", "cat|kitten|猫|猫咪"),
];

/// Roles that someone has towards the speaker, besides those of people.
pub const RELATIONS: [&str; 6] = ["supplier", "company", "bank", "school", "dog", "cat"];

/// Roles whose nouns end no name.
pub const NOT_ENDINGS: [&str; 5] = ["brand", "supplier", "country", "city", "attraction"];
/// Roles that a person or a firm may have.
pub const OF_PEOPLE_OR_FIRMS: [&str; 4] = ["client", "supplier", "partner", "landlord"];
/// Roles of what has a title.
pub const WORKS: [&str; 7] = ["book", "film", "show", "song", "album", "podcast", "game"];

/// Nouns that say no more than the kind.
pub const ANY_PERSON: &str = "person|people|guy|man|woman|lady|人";
pub const ANY_ORGANISATION: &str = "organisation|organization|business|机构|单位|企业";
pub const ANY_PLACE: &str = "place|spot|location|venue|destination|area|state|地方|地点|店";
pub const ANY_PRODUCT: &str = "item|device|model|tool|东西|商品|书|车";

pub const COUNTRIES: &str = "china|japan|korea|south korea|india|thailand|vietnam|indonesia|malaysia|philippines|australia|\
    new zealand|canada|mexico|brazil|argentina|peru|chile|colombia|costa rica|united states|usa|uk|united kingdom|england|\
    scotland|ireland|france|germany|italy|spain|portugal|greece|netherlands|belgium|switzerland|austria|sweden|norway|\
    denmark|finland|iceland|poland|russia|ukraine|egypt|morocco|kenya|nigeria|south africa|israel|iran|pakistan|nepal|\
    中国|日本|韩国|印度|泰国|越南|马来西亚|澳大利亚|新西兰|加拿大|墨西哥|巴西|美国|英国|法国|德国|意大利|西班牙|瑞士|俄罗斯|埃及";

pub const CITIES: &str = "london|paris|berlin|munich|rome|milan|venice|madrid|barcelona|lisbon|amsterdam|vienna|prague|dublin|\
    edinburgh|stockholm|oslo|zurich|istanbul|moscow|cairo|dubai|mumbai|delhi|bangkok|singapore|tokyo|kyoto|osaka|seoul|\
    beijing|shanghai|shenzhen|hong kong|taipei|sydney|melbourne|toronto|vancouver|montreal|new york|new york city|nyc|\
    los angeles|san francisco|san diego|chicago|boston|seattle|portland|denver|miami|atlanta|houston|las vegas|new orleans|\
    北京|上海|广州|深圳|杭州|南京|苏州|成都|重庆|武汉|西安|天津|长沙|郑州|青岛|济南|厦门|福州|昆明|大连|沈阳|哈尔滨|合肥|宁波|无锡|南昌|贵阳|\
    南宁|兰州|太原|石家庄|三亚|珠海|东莞|佛山|洛阳|桂林|拉萨|香港|澳门|台北|东京|大阪|首尔|曼谷|新加坡|伦敦|巴黎|柏林|纽约|悉尼";

pub const REGIONS: &str = "europe|asia|africa|america|north america|south america|southeast asia|california|texas|florida|\
    hawaii|alaska|colorado|oregon|arizona|utah|bali|tuscany|yosemite|yellowstone|\
    欧洲|亚洲|非洲|广东|广西|浙江|江苏|山东|山西|河南|河北|湖南|湖北|四川|云南|贵州|福建|安徽|江西|陕西|甘肃|辽宁|吉林|黑龙江|海南|新疆|西藏|\
    内蒙古|青海|宁夏|台湾|故宫|长城|颐和园|天安门|西湖|黄山|泰山|外滩";

pub const COMPANIES: &str = "google|microsoft|amazon|netflix|spotify|samsung|sony|nike|adidas|ikea|tesla|toyota|honda|ibm|nasa|\
    walmart|costco|starbucks|uber|airbnb|etsy|ebay|nintendo|华为|腾讯|阿里巴巴|百度|字节跳动|京东|美团|比亚迪|星巴克|宜家";

pub const GIVEN_NAMES: &str = "adam|alex|alice|amanda|amy|ana|andrew|anna|ben|bob|brian|carlos|charles|chris|daniel|dave|david|\
    elena|elizabeth|emily|emma|eric|george|hannah|helen|henry|jack|james|jane|jason|jennifer|jessica|jim|joe|john|joseph|\
    julia|karen|kate|kevin|laura|linda|lisa|lucy|maria|mary|matt|matthew|michael|mike|nina|olivia|omar|paul|peter|priya|\
    rachel|raj|richard|robert|ryan|sam|sara|sarah|sophie|stephen|steve|susan|thomas|tim|tom|william|\
    aaron|alan|andrea|angela|anne|anthony|ashley|barbara|brandon|bryan|carla|carol|caroline|catherine|charlotte|chloe|\
    christopher|claire|craig|dan|diana|diego|donna|edward|emilia|ethan|fatima|gary|greg|harry|heather|ian|isabel|jacob|\
    jake|jeff|jenny|jeremy|jon|jonathan|josh|joshua|juan|julie|justin|katie|kelly|kim|kyle|lauren|leo|liam|lily|lucas|luis|\
    luke|margaret|megan|melissa|mia|michelle|nancy|natalie|nathan|neil|nick|nicole|noah|oliver|patricia|patrick|rebecca|\
    samantha|samuel|sandra|scott|sean|sharon|simon|sofia|stephanie|steven|tony|tyler|zoe";

pub const TITLES: &str = "mr|mrs|ms|miss|dr|prof|professor|sir|president|senator|captain";
pub const TITLES_ZH: &str = "先生|女士|小姐|经理|老师|医生|大夫|教授|律师|主任|总监|老板|师傅|阿姨|教练|院长|校长|博士|叔叔|奶奶|爷爷|大爷|总|姐|哥";
pub const GREETINGS: &str = "hi|hey|hello|dear|thanks|thank you|bye|congrats|good morning|wow|my name is|my name's";

/// The last word of a name. The nouns of roles serve as well.
pub const ORGANISATION_ENDINGS: &str = "corporation|co|gmbh|plc|institute|foundation|association|society|labs|technologies|\
    industries|logistics|council|academy|holdings|partners|研究院|研究所|事务所|基金会|出版社|幼儿园";
pub const PLACE_ENDINGS: &str = "street|avenue|road|boulevard|square|bridge|lake|river|mountain|mountains|island|islands|beach|\
    bay|valley|canyon|falls|coast|county|district|airport|station|tower|castle|palace|temple|shrine|cathedral|garden|\
    gardens|trail|forest|gallery|zoo|theatre|theater|stadium|village|\
    饭店|广场|机场|火车站|大厦|大街|胡同|古镇|长城|动物园|植物园|图书馆|体育馆|纪念馆|科技馆|剧院|\
    艺术中心|艺术馆|艺术区|展览馆|海洋馆|天文馆|乐园|体育场|体育中心|购物中心";
pub const PLACE_OPENINGS: &str = "lake|mount|mt|cape|fort|san|santa";

/// These end many ordinary words too, so they count only where a name is expected.
pub const WEAK_ORGANISATION_ENDINGS: &str = "科技|物流|电子|贸易|实业|证券|资本|机械|包装";
pub const WEAK_PLACE_ENDINGS: &str = "市|区|县|省|镇|村|路|街|寺|湖|山|岛";

/// The label of a link, and the verbs that state it before its object.
#[rustfmt::skip]
pub const VERBS_TO_ORGANISATIONS: Nouns = &[
    ("works_at", "work at|works at|working at|work for|works for|working for|job at|started at|就职于|任职于|入职了|入职|加入了"),
    ("studied_at", "studied at|study at|studies at|studying at|graduated from|毕业于|就读于|考上了"),
    ("part_of", "part of|subsidiary of|division of|member of|belongs to|隶属于"),
];
#[rustfmt::skip]
pub const VERBS_TO_PLACES: Nouns = &[
    ("lives_in", "live in|lives in|living in|moved to|relocated to|住在|搬到|搬到了|搬去了|定居在|居住在"),
    ("visited", "visited|went to|been to|traveled to|travelled to|flew to|back from|stayed at|took a trip to|去了|去过|到了|参观了|逛了|游览了"),
    ("located_in", "located in|based in|headquartered in|is in|位于|坐落在|坐落于"),
];
#[rustfmt::skip]
pub const VERBS_TO_PRODUCTS: Nouns = &[
    ("bought", "bought|purchased|ordered|买了|购买了|入手了"), ("owns", "own|owns|drive|drives|拥有"),
    ("read", "read|reading|读了|读完了|读完|读过|在读"), ("watched", "watched|watching|看了|看过|看完了"),
];
#[rustfmt::skip]
pub const VERBS_TO_ANYTHING: Nouns = &[
    ("likes", "like|likes|love|loves|loved|enjoy|enjoys|enjoyed|fan of|喜欢"), ("supplies", "supplies|供货给"),
];
/// After the object, as in 在…工作.
#[rustfmt::skip]
pub const VERBS_AFTER: Nouns = &[
    ("works_at", "工作|上班|任职|实习"), ("studied_at", "读书|上学|念书|读研"), ("lives_in", "生活|定居|居住"),
];

/// What stands between two names of a series.
pub const LIST_JOINTS: [&str; 5] = ["and", ", and", ",", "和", "、"];

/// Words after which a Chinese name may start.
pub const LEADS_ZH: &str = "去|在|推荐|入住|预订|订了|前往|来自|还有|有|是|从|到|选|考虑|和|跟|与|、";
pub const PLACE_LEADS: &str =
    "trip to|flight to|travel to|traveling to|travelling to|moving to|vacation in|grew up in|born in|downtown";
pub const PERSON_LEADS: &str = "met|met with|meet with|meeting with|spoke with|spoke to|talked to|talked with|talk to|agreed with|\
    conversation with|lunch with|dinner with|you and|written by|directed by|\" by|\"** by|” by|told|married|see you later";
pub const PRODUCT_LEADS: &str = "app like|apps like|tool like|tools like|software like|games like|books like|films like|movies like|\
    shows like|install|installed";
/// What follows one of these, up to the end of the clause, is the name of a place.
pub const SUGGESTIONS_ZH: &str = "推荐您去|推荐你去|推荐去";
/// These make a place a landmark for something else.
pub const NEARNESS: &str = "near|nearby|close to|周边|附近|周围|旁边";
/// What one goes to a place for, said after its name.
pub const PURPOSES_ZH: [&str; 6] = ["游玩", "试试", "看看", "住宿", "用餐", "玩"];
pub const NAMING: &str = "named|called|titled|叫|叫做|名叫|名字叫|名字是|名为";
pub const COPULAS: &str = "is|was|是|就是";
pub const ALIASES: &str = "aka|a.k.a.|also known as|known as|short for|goes by|简称|简称为|又叫|又名|也叫|又称";
pub const SPEAKER: &str = "i|we|我|我们";
pub const OWNERS: &str = "my|our|我|我的|我们|我们的|我家|我家的|我有个|我有一个";
pub const ARTICLES: &str = "the|a|an|new|一个|一家|一位|一台|一部|一本|一辆|一趟|个|家";
pub const ADJECTIVES: &str =
    "best|good|old|close|new|older|younger|little|big|main|current|favorite|favourite|好|老|新|大学|高中";

/// All that may stand between a subject and its verb: so no denial, plan or wish does.
pub const FILLERS: &str = "'ve|'m|'re|have|has|had|am|are|is|was|been|a|an|big|huge|just|recently|also|still|now|currently|really|\
    actually|finally|already|absolutely|once|finished|started|got|came|who|which|\
    刚|刚刚|已经|也|还|都|就|又|现在|目前|一直|最近|昨天|今天|上周|上个月|去年|今年|周末|上午|下午|昨晚|曾经|很|特别|非常|最|是";

pub const DOUBTS: &str = "if|unless|suppose|supposing|imagine|pretend|wish|whether|maybe|perhaps|not true|\
    如果|假如|要是|假设|万一|也许|是否|是不是|吗";
pub const DENIALS: &str = "not|isn't|wasn't|no longer|不是";

/// Capitalised, yet no name and no part of one.
pub const NOT_NAMES: &str = "monday|tuesday|wednesday|thursday|friday|saturday|sunday|mondays|tuesdays|wednesdays|thursdays|\
    fridays|saturdays|sundays|january|february|march|april|may|june|july|august|september|october|november|december|jan|\
    feb|mar|jun|jul|apr|aug|sept|oct|nov|dec|christmas|easter|halloween|thanksgiving|ok|okay|oh|yes|yeah|yep|sure|please|sorry|well|\
    however|although|though|since|yesterday|today|tomorrow|tonight|recently|actually|finally|plus|let|try|visit|check|\
    explore|use|consider|take|meet|ask|tell|call|email|will|everyone|anyway|btw|lol|omg|haha|step|chapter|option|part|example|note";

/// Capitalised, and no name by themselves.
pub const NOT_ALONE: &str = "french|dutch|greek|thai|german|latin|arabic|hindi|swiss|american|mexican|african|european|korean|\
    mediterranean|western|eastern|middle eastern|north|south|east|west|internet|god|earth|day|week|true|false|none|error|\
    wi-fi|t-shirt|bachelor|master|phd|friend|buddy|man|guys|team|mom|dad|grandma|grandpa";
pub const COMMON_ENDINGS: [&str; 19] = [
    "ing", "tion", "tions", "sion", "ment", "ity", "ness", "ive", "ian", "ians", "ese", "ish", "ism", "ist", "ics",
    "ic", "ance", "ence", "ogy",
];
/// Lower-case words inside a name.
pub const JOINERS: [&str; 9] = [" of the ", " of ", " & ", " de la ", " de ", " la ", " van ", " von ", " "];

pub const SURNAMES: &str = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩冯邓曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏\
    付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万钱严戴莫孔汤";
/// Those that are seldom part of another word, and so need less proof.
pub const PLAIN_SURNAMES: &str =
    "王李张刘陈杨赵吴徐孙朱胡郭郑梁宋韩冯邓曹彭肖董潘袁蔡蒋杜魏吕卢姚沈崔谭汪廖贾邹邱尹薛闫郝龚邵";
pub const GIVEN_CHARACTERS: &str = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉兰萍红玲芬燕彬斌宇浩凯俊健帆鹏飞鑫波宁辉建国志文晓小雪梅琳婷慧颖欣怡佳\
    雨薇思梦涵轩梓子豪然晨阳海峰林龙云丹倩洁莉蕾瑶璐琪嘉雅晴悦婉诗雯芸菲萱妍淑珍凤春秋冬荣德庆忠永振立宏鸿毅博睿哲泽瑞昊辰铭锋亮东松柏远翔航旭曦俐美月\
    雷武威坤彦景逸诚义兴光卫民福祥金秋素惠媛莹晶露娇香琴君楠桐彤蓉茜曼若清致继世宗耀家天";

/// Before a title these are more often part of a word, as in 主任 and 对方.
pub const DOUBTFUL_SURNAMES: &str = "于任方万曾";
/// After a title of one character, these make a word of it: 总是, 总结.
pub const TITLE_COMPOUNDS_ZH: &str = "是结共体计额部监姐哥妹算价";
/// After 老 or 小 and a surname, these make a word of it: 小孙子, 老胡同.
pub const FAMILIAR_COMPOUNDS_ZH: &str = "子女萝同椒纸八";
/// After 叫, these show that it gives no name: 叫车, 叫外卖.
pub const NOT_NAMED_ZH: &str = "车外啥";
/// Endings that need no more than a well-known place before them: 北京大学.
pub const SOLE_ENDINGS_ZH: [&str; 9] =
    ["大学", "银行", "博物馆", "博物院", "动物园", "天文馆", "植物园", "图书馆", "广场"];

/// No Chinese name that ends in a suffix holds one of these.
pub const EDGES_ZH: &str = "的了吗呢吧啊呀哦么是在和与及或也就都这那哪我你您他她它们个有去到从给把被让对向为跟找住订选离往于些各每某该几两家所座很最较不没要想能会可请说看做用等过着并而但再还又当如比按像靠近带逛吃买开间条种款次以后前里";

/// Those that end a name even after the name of a city, where 北京首都宾馆 shows that others do not.
pub const HARD_EDGES_ZH: &str = "的了吗呢吧啊呀哦么是在和与及或也就这那哪我你您他她它们个有去到从给把被让对向为跟找住订离往于些各每某该几很最不没要想能可请说看做用等吃买";
/// Common in names, though their last character is an edge.
pub const WORDS_WITH_EDGES_ZH: [&str; 5] = ["协和", "颐和", "仁和", "首都", "如家"];
/// After the name of a place, these make another word of it: 中国结, 昆明湖.
pub const PLACE_COMPOUNDS_ZH: &str = "结湖路话菜人式语队时";

/// Words that describe a thing and do not name it.
pub const GENERIC_ZH: &str = "型|级|一|附近|周边|周围|当地|本地|其他|别|普通|大型|小型|正规|专业|高端|高档|经济|豪华|连锁|快捷|特色|知名|著名|合适|\
    保险|科技|互联网|物业|装修|物流|快递|广告|咨询|投资|上市|创业|初创|基金|证券|信托|金融|设计|制造|医疗|教育|科创|目标|家族|客户|私人|商业|合作|\
    社区|小区|三甲|公立|私立|专科|综合|儿童|宠物|老年|主题|湿地|森林|城市|市区|市中心|地区|网红|素食|西式|中式|日式|川菜|粤菜|湘菜|火锅|海鲜|自助|\
    景点|酒店|餐馆|餐厅|公司|评分|免费|推荐|提供|选择|联系|通过|利用|了解|需要|关于|希望|喜欢|适合|包括|参加|作为|针对|结合|查询|确认|\
    今天|明天|昨天|周末|下午|上午|晚上|现在|目前|早上|楼下|线上|线下|手机|网上|传统|独立|精品|热门|旅游|文化|生活|工作|活动|休息|行业|技术|产品|服务|\
    电力|燃气|供电|配合|老街|街道|老城|家政|搬家|外包|中介|家乡|整|全国|全球|重点|培训|职业|寄宿|咖啡|路边|街边|商务|舒适|便宜|人均|消费|价格|门票";

/// Between a label and its id.
pub const ID_MARKS: &str = "id|ids|number|no|code|ref|reference|#|号|编号|单号|号码";

pub const POINTING: &str = "that|this|those|the same|那|这|该|那个|这个|那家|这家|那位|这位|那本|这本|那部|这部|那款|这款|那份|这份|那条|这条|那段|这段|\
    那张|这张|那笔|这笔|那所|这所|那座|这座|那只|这只|那辆|这辆|那首|这首|上次的|之前的|刚才的|说的|提到的|推荐的";
/// After "the book", these tell that it came up before.
pub const RECALLING: &str = "you|i mentioned|i told|i said|i asked|we discussed|we talked|we spoke|we chose|we picked|we agreed|that you|from earlier|from before|from last|from yesterday";
pub const PERSON_PRONOUNS: &str = "he|she|him|her|his|他|她";
pub const THING_PRONOUNS: &str = "it|its|that one|它";
pub const PLACE_PRONOUNS: &str = "there|那里|那儿|那边";
pub const CODE_NOUNS: &str =
    "command|query|script|snippet|code|regex|function|one-liner|命令|指令|代码|脚本|查询|语句|sql";
pub const ITEM_NOUNS: &str =
    "one|point|option|item|step|suggestion|idea|tip|choice|approach|method|bullet|recommendation|alternative";
pub const ITEM_MEASURES_ZH: &str = "个点条项种步家款本";
/// After a numeral and its measure, these make it a time: 第三个月.
pub const PERIODS_ZH: &str = "月星季周小";
/// After a numeral, these make a word of it: 一定, 十分.
pub const NUMERAL_COMPOUNDS_ZH: &str = "定直般起样共下分";

/// Phrases in which a pronoun or a pointing word stands for nothing said before.
pub const NOT_REFERENCES: &str = "there is|there are|there was|there were|there's|there will|there has|there have|there might|there may|\
    there should|there must|there seems|is there|are there|was there|were there|hi there|hey there|hello there|out there|\
    hang in there|been there|there you go|it seems|it looks like|it sounds like|it turns out|it depends|it's been|\
    it has been|it's time|it is time|it's raining|it is raining|it rains|is it possible|would it be|got it|make it|made it|\
    appreciate it|take it easy|when it comes|time is it|how's it going|how is it going|that's it|it takes|it take|\
    keep it up|keep at it|just do it|can do it|worth it|to hear it|get there|getting there|there for|it's always|it's just|\
    其他|其它|他人|他们|她们|吉他|他乡|利他|排他|应该|活该";
/// What follows "it" where something is stated of it.
pub const IT_IS: [&str; 6] = ["'s ", "’s ", " is ", " was ", " would be ", " can be "];
/// With one of these soon after it, "it is" only holds a place, as in "it is hard to say".
pub const CLAUSE_OPENERS: [&str; 4] = ["to", "that", "if", "how"];

pub const WHICH: &str = "which|what|how many|哪|哪些|哪个|哪家|哪位|哪几个|哪几家|哪几位|哪几|哪本|哪部|哪座|哪所|哪款|什么|几个|几家|几位|几本|几部|多少|多少个";
pub const WHO: &str = "who|whom|whose|谁";
pub const WHERE: &str = "where|哪里|哪儿";

pub const NUMERALS_ZH: [&str; 10] = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十"];
pub const BULLETS: [&str; 5] = ["- ", "* ", "+ ", "•", "·"];
/// What stands before and after the number or the letter of an item.
#[rustfmt::skip]
pub const LIST_MARKS: [(&str, &str); 9] = [
    ("", "."), ("", ")"), ("(", ")"), ("", "、"), ("", "）"), ("（", "）"), ("option ", ""), ("step ", ""), ("方案", ""),
];
/// What stands before and after the numeral of an item in a Chinese list.
pub const LIST_MARKS_ZH: [(&str, &str); 8] =
    [("", "是"), ("", "、"), ("方案", ""), ("选项", ""), ("第", "步"), ("第", ""), ("其", ""), ("（", "）")];
pub const SEQUENCE_ZH: [&str; 3] = ["首先", "其次", "最后"];

/// Programs whose name opens a shell command.
pub const PROGRAMS: &str = "git|docker|kubectl|helm|npm|npx|yarn|pip|cargo|curl|wget|ssh|scp|rsync|sudo|apt|apt-get|brew|systemctl|\
    grep|sed|awk|tar|chmod|psql|terraform|ffmpeg|python|python3|ls|rm";
pub const SUBCOMMANDS: [&str; 24] = [
    "install", "run", "build", "test", "get", "apply", "push", "pull", "commit", "checkout", "rebase", "reset",
    "clone", "merge", "restart", "status", "update", "upgrade", "exec", "logs", "compose", "rollout", "delete",
    "stash",
];
