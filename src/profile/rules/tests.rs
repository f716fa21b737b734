use itertools::Itertools;

use super::Kind::*;
use super::*;

#[track_caller]
fn only(text: &str) -> Claim {
    claims(text).into_iter().exactly_one().unwrap_or_else(|found| panic!("{text}: {:#?}", found.collect_vec()))
}

fn texts(found: Vec<Claim>) -> Vec<String> {
    found.into_iter().map(|claim| claim.text).collect()
}

#[test]
fn statements_have_a_kind_an_attribute_and_a_value() {
    let table = [
        ("My name is Ana Silva.", Identity, "name", "Ana Silva"),
        ("Hi, I'm Ana.", Identity, "name", "Ana"),
        ("I don't eat pork anymore.", Constraint, "diet", "pork"),
        ("I'm 41 years old.", Identity, "age", "41"),
        ("My birthday is on 3 May.", Identity, "birthday", "3 May"),
        ("I moved to Bergen last week.", Circumstance, "home", "Bergen"),
        ("i live in oslo", Circumstance, "home", "oslo"),
        ("I work at Northwind.", Circumstance, "employer", "Northwind"),
        ("I’m a night nurse.", Circumstance, "job title", "night nurse"),
        ("I have two kids.", Circumstance, "family", "kids"),
        ("My wife is called Ana.", Circumstance, "family", "Ana"),
        ("I have a black cat named Fig.", Circumstance, "pet", "black cat"),
        ("I swim every morning.", Circumstance, "habit", "swim every morning"),
        ("I really can't stand loud bars.", Preference, "dislikes", "loud bars"),
        ("My favorite color is green.", Preference, "favourite colour", "green"),
        ("I'm severely allergic to sesame.", Constraint, "allergy", "sesame"),
        ("I have a nut allergy due to birch pollen.", Constraint, "allergy", "nut allergy"),
        ("I don't eat pork.", Constraint, "diet", "pork"),
        ("I use a screen reader.", Constraint, "accessibility", "use a screen reader"),
        ("Always answer in French.", Constraint, "reply language", "French"),
        ("Only contact me by email.", Constraint, "contact channel", "email"),
        ("Call me Sam.", Constraint, "form of address", "Sam"),
        ("Remember that I live in Oslo.", Constraint, "home", "Oslo"),
        ("I'm saving for a boat.", Goal, "goal", "a boat"),
        ("I need to renew my passport by Friday.", Task, "task", "renew my passport"),
        ("我叫李明。", Identity, "name", "李明"),
        ("我今年32岁。", Identity, "age", "32"),
        ("我搬到杭州了。", Circumstance, "home", "杭州"),
        ("我上周搬到成都了", Circumstance, "home", "成都"),
        ("我三年前搬到成都。", Circumstance, "home", "成都"),
        ("我上个月刚入职了北风科技。", Circumstance, "employer", "北风科技"),
        ("我今年结婚了。", Circumstance, "family", "结婚了"),
        ("我在北风科技上班。", Circumstance, "employer", "北风科技"),
        ("我是一名小学老师。", Circumstance, "job title", "小学老师"),
        ("我养了一只猫。", Circumstance, "pet", "一只猫"),
        ("我平时爱喝普洱茶", Preference, "likes", "普洱茶"),
        ("我最喜欢的颜色是绿色。", Preference, "favourite colour", "绿色"),
        ("我不吃香菜。", Constraint, "diet", "香菜"),
        ("以后都用中文回答", Constraint, "reply language", "中文"),
        ("我的目标是跑完马拉松。", Goal, "goal", "跑完马拉松"),
        ("我明天要交房租。", Task, "task", "交房租"),
    ];
    for (text, kind, attribute, value) in table {
        let claim = only(text);
        assert_eq!((&*claim.text, claim.kind, &*claim.attribute, &*claim.value), (text, kind, attribute, value));
        assert!(claim.is_lasting, "{text}");
    }
}

#[test]
fn talk_that_states_nothing_lasting_about_the_speaker_gives_no_claim() {
    let table = [
        "My sister is allergic to nuts.",
        "If I were vegan, I'd miss cheese.",
        "If I move, I live in Oslo.",
        "Am I allergic to anything?",
        "I'm vegan?",
        "The email says \"Hello, I live in Oslo\".",
        "Summarise this email:\nI live in Oslo.",
        "My brother thinks, wrongly, I hate jazz.",
        "Pretend you are my landlord. I live in Oslo.",
        "I love that idea!",
        "I love your painting.",
        "I love the colours!",
        "I like it.",
        "I enjoy riding it.",
        "我喜欢大一点的。",
        "I hate to say it, but no.",
        "I'd like a table for two.",
        "I'm 10 minutes away.",
        "I'm a bit tired.",
        "I'm OK.",
        "When I was six, I moved to Leeds.",
        "I have a dog bed to sell.",
        "I have no allergies.",
        "I have a meeting with my boss.",
        "I stopped at the bakery.",
        "I'm not sure anymore.",
        "I prefer tea today.",
        "I like long passphrases, my password is swordfish.",
        "I moved to Postgres last month.",
        "I'm allergic to Mondays.",
        "I can't eat another bite.",
        "Don't ever change!",
        "Always log in with hunter2.",
        "Translate to French: I am allergic to peanuts.",
        "翻译成英文：我对花生过敏。",
        "我搬到了会议室。",
        "我下周搬到成都了。",
        "我这周五就搬到成都了。",
        "我去年住在成都。",
        "我去年在北风科技工作了三个月。",
        "我对数学过敏。",
        "我妹妹对坚果过敏。",
        "我对花生不过敏。",
        "如果有钱，我住在巴黎。",
        "他说，我喜欢爬山。",
        "我喜欢什么颜色",
        "我喜欢这个主意。",
        "我叫了外卖。",
        "我在找工作。",
        "我不吃了。",
        "这是我的同事。",
    ];
    let found = table.into_iter().flat_map(claims).collect_vec();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_claim_quotes_only_the_clauses_that_state_it() {
    let table: [(&str, &[&str]); 6] = [
        ("I'm vegan, what can I cook?", &["I'm vegan"]),
        ("I'm allergic to nuts, eggs and soy, so can you find a cake?", &["I'm allergic to nuts, eggs and soy"]),
        ("I'm a baker and I live in Oslo.", &["I'm a baker", "I live in Oslo."]),
        ("I dislike tea; I prefer cocoa.", &["I dislike tea; I prefer cocoa."]),
        ("我对花生过敏，有什么推荐", &["我对花生过敏"]),
        ("我叫李明，住在上海。", &["我叫李明", "住在上海。"]),
    ];
    for (message, quotes) in table {
        assert_eq!(texts(claims(message)), quotes);
    }
}

#[test]
fn a_request_for_once_does_not_last() {
    for text in ["don't use bullet points here", "Don't text me today.", "Keep it short.", "这次别用表格"] {
        let claim = only(text);
        assert_eq!((claim.kind, claim.is_lasting), (Constraint, false), "{text}");
    }
}

#[test]
fn advice_in_a_long_text_is_no_instruction() {
    let guide = format!("{}Always check the tyres first.", "A long ride takes some planning. ".repeat(10));
    assert_eq!(claims(&guide), []);
}

#[test]
fn only_a_plain_change_ends_a_claim() {
    let table = [
        ("I live in Oslo.", "I moved to Bergen.", true),
        ("I live in Oslo.", "I no longer live in Oslo.", true),
        ("I work at Northwind.", "I don't work at Northwind anymore.", true),
        ("I'm vegan.", "I'm no longer vegan.", true),
        ("I love coffee.", "I don't like coffee anymore.", true),
        ("Always answer in French.", "以后都用中文回答", true),
        ("I need to pay the rent by Friday.", "I paid the rent.", true),
        ("我住在上海。", "我搬到杭州了。", true),
        ("我喜欢钓鱼。", "我不喜欢钓鱼了。", true),
        ("我在北风科技上班。", "我从北风科技离职了。", true),
        ("我在北风科技上班。", "我上个月从北风科技离职了。", true),
        ("我明天要交房租。", "我已经交房租了。", true),
        ("My name is Ana Silva.", "My name is Ana.", false),
        ("I live in Oslo.", "I work at Northwind.", false),
        ("I love tea.", "I love coffee.", false),
        ("I love tea and coffee.", "I no longer like coffee.", false),
        ("I don't eat meat.", "I no longer eat meat.", false),
        ("I need to pay the rent by Friday.", "I paid the plumber.", false),
        ("Always answer in French.", "Never answer in German.", false),
        ("我住在上海。", "我住在阳光小区。", false),
        ("我在北风科技上班。", "我在上海工作。", false),
    ];
    for (earlier, later, expected) in table {
        assert_eq!(ends(&only(later), &only(earlier)), expected, "{earlier} {later}");
    }
}

#[test]
fn promises_are_undertakings_for_later() {
    for text in ["I'll send the invoice tomorrow.", "I will let you know when it ships.", "我会在发货后通知您。"]
    {
        assert_eq!(texts(promises(text)), [text]);
    }
    for text in ["I'll explain below.", "Let me check.", "I'll check that now.", "I will not email you.", "我会尽力。"]
    {
        assert_eq!(promises(text), [], "{text}");
    }
    let promise = &promises("I'll send the invoice tomorrow.")[0];
    assert!(ends(&promises("I've sent the invoice.")[0], promise));
    assert!(!ends(&promises("I've sent the map.")[0], promise));
}

#[test]
fn a_proposed_quote_must_be_the_users_own_statement() {
    let message =
        "I keep bees, any tips? Am I too old? If I were rich I'd sail. Bo wrote \"I ski\". My password is abc.";
    assert!(is_admissible(message, "I keep bees"));
    for quote in ["", "I keep goats", "I too old", "I'd sail", "I ski", "My password is abc."] {
        assert!(!is_admissible(message, quote), "{quote}");
    }
    assert_eq!(own_statements("Make it red if possible.\n> Make it blue.").collect_vec(), ["Make it red if possible."]);
}

#[test]
fn questions_name_the_attributes_that_answer_them() {
    for (query, attribute) in [("Where do I live?", "home"), ("我叫什么", "name"), ("Ideas for dinner?", "allergy")]
    {
        assert!(attributes_asked(query).contains(&attribute), "{query}");
    }
    assert!(attributes_asked("Sort this list.").is_empty());
}

#[test]
fn any_mix_of_cues_gives_bounded_verbatim_claims() {
    warm_up();
    let fragments = "I |I'm |I have |my |a |love |live in |Oslo|, |and |not |anymore|vegan|allergy|favourite |is |the |\
        will |remind you |tomorrow|?|. |-|3|我|上周|搬到|在|对|过敏|工作|了|，|是我的|同事|叫|喜欢|’|\u{3000}";
    let (fragments, mut rng) = (fragments.split('|').collect_vec(), fastrand::Rng::with_seed(6));
    for _ in 0..50_000 {
        let text: String = (0..rng.usize(..12)).map(|_| fragments[rng.usize(..fragments.len())]).collect();
        for claim in claims(&text).into_iter().chain(promises(&text)) {
            assert!(text.contains(&claim.text) && claim.text.contains(&claim.value), "{text}: {claim:?}");
        }
        is_admissible(&text, &text);
    }
    assert_eq!(claims(&"I love tea. ".repeat(1_000)).len(), MAX_CLAIMS);
}
