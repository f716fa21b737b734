//! The sentences that a model is tried on when it loads.

/// Two ways to say one thing. Each pair is unrelated to the others.
pub const PARAPHRASES: [[&str; 2]; 8] = [
    ["I adopted a puppy last week.", "We got a young dog a few days ago."],
    ["The train was an hour late.", "My rail journey was delayed by sixty minutes."],
    ["She works as a nurse.", "Her job is caring for patients in a hospital."],
    ["How do I reset my password?", "I forgot my login and need a new one."],
    ["This soup is too salty.", "There is far too much salt in the broth."],
    ["The rent went up again.", "Our landlord is charging more for the flat."],
    ["He plays guitar in a band.", "He is a musician in a rock group."],
    ["It will rain tomorrow.", "The forecast says to expect showers."],
];

/// A sentence, its meaning in other words, and another meaning in nearly its words. A model that sees only letters
/// takes the third for the nearer.
pub type Trial = [&'static str; 3];

pub const CHINESE: &[Trial] = &[
    ["我的小狗生病了", "家里那只宠物犬身体不舒服", "我的小学生毕业了"],
    ["这家店的东西太贵", "商品价格非常高", "这家人的东西太乱"],
    ["明天会下大雨", "天气预报说将有强降水", "明天会下围棋"],
    ["他是一名医生", "这位先生在诊所给人看病", "他是一名车手"],
    ["我不会开车", "本人没学过驾驶", "我不会开心"],
    ["火车晚点了", "列车延误，没能准时到达", "火锅早点上"],
];

pub const JAPANESE: &[Trial] = &[
    ["おなかがすきました", "空腹なので何か食べたい", "おかねがつきました"],
    ["このみせはたかいです", "値段が高額な店舗だ", "このやまはちかいです"],
    ["パソコンがこわれました", "コンピューターの故障だ", "パンダがうまれました"],
];

pub const KOREAN: &[Trial] = &[
    ["나는 배가 고프다", "뭔가 먹고 싶어요", "나는 키가 크다"],
    ["컴퓨터가 고장 났다", "노트북이 작동하지 않아요", "커피가 조금 남았다"],
    ["우리 개가 아프다", "저희 강아지가 병에 걸렸어요", "우리 집이 예쁘다"],
];

pub const CYRILLIC: &[Trial] = &[
    ["Моя собака заболела", "Пёс плохо себя чувствует", "Моя соседка запела"],
    ["Этот магазин слишком дорогой", "Цены тут очень высокие", "Этот мальчик слишком молодой"],
    ["Завтра будет дождь", "Прогноз обещает ливень", "Завтра будет доклад"],
];

pub const ARABIC: &[Trial] = &[
    ["أنا جائع جدا", "أريد أن آكل الطعام", "أنا طويل جدا"],
    ["هذا المتجر غالي", "الأسعار مرتفعة للغاية", "هذا الجبل عالي"],
    ["غدا سوف تمطر", "الطقس عاصف مع أمطار غزيرة", "غدا سوف تسافر"],
];

pub const DEVANAGARI: &[Trial] = &[
    ["मुझे भूख लगी है", "मैं कुछ खाना चाहता हूँ", "मुझे चोट लगी है"],
    ["यह दुकान बहुत महंगी है", "कीमतें काफी ज्यादा हैं", "यह सड़क बहुत लंबी है"],
    ["कल बारिश होगी", "मौसम विभाग ने वर्षा का अनुमान लगाया", "कल परीक्षा होगी"],
];
