use itertools::Itertools;

use super::*;
use crate::text::sentences;

/// The values that stand after the user has said `messages`, with a reply after each.
fn standing(messages: &[&str]) -> Vec<String> {
    let mut standing = Vec::<(Claim, u32)>::new();
    for message in messages {
        let earlier = standing.iter().map(|(claim, ago)| (claim, *ago)).collect_vec();
        let (claims, replaced): (Vec<_>, Vec<_>) =
            read(&sentences(message).collect_vec(), "", &earlier).into_iter().unzip();
        replaced.concat().into_iter().sorted().rev().for_each(|at| drop(standing.remove(at)));
        standing.extend(claims.into_iter().map(|claim| (claim, 0)));
        standing.iter_mut().for_each(|(_, ago)| *ago += 2);
    }
    standing.into_iter().map(|(claim, _)| claim.value).collect()
}

fn check(rows: &[(&[&str], &[&str])]) {
    let wrong =
        rows.iter().map(|&(said, right)| (said, standing(said), right)).filter(|(_, found, right)| found != right);
    let wrong = wrong.map(|row| format!("{row:?}")).join("\n");
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_change_of_mind_leaves_only_the_new_value() {
    check(&[
        (&["I'll take the blue one", "Hm", "Fine", "Go on", "I see", "Thanks", "make it red after all"], &["red"]),
        (&["keep it under 800,000", "actually the budget is 950,000"], &["950,000"]),
        (&["Book a haircut on Tuesday.", "not Tuesday, Thursday"], &["Thursday"]),
        (&["Book a haircut on Tuesday.", "Move it from Tuesday to Friday."], &["Friday"]),
        (&["Book a table for four at 6 pm.", "Can we make it 7 pm instead?"], &["four", "7 pm"]),
        (&["Reserve 2 seats.", "Make that 3."], &["3"]),
        (&["My budget is $400.", "Make it $550."], &["$550"]),
        (&["The deadline is May 3.", "Push it to May 10."], &["May 10"]),
        (&["Ship it to 12 Alder Road.", "Sorry, ship it to 12 Birch Lane."], &["12 Birch Lane"]),
        (&["I need a flight from Oslo to Rome.", "No, to Milan."], &["Oslo", "Milan"]),
        (&["Let's meet at 9 am. Scratch that, make it 10 am."], &["10 am"]),
        (&["Book a table at 7 pm.", "Yes, book the table at 19:00.", "Make it 8 pm."], &["8 pm"]),
        (
            &["The hotel budget is $900.", "The flight budget is $600.", "Raise the hotel budget to $1,100."],
            &["$600", "$1,100"],
        ),
        (&["I'll take the jacket in medium.", "Large instead, please."], &["Large"]),
        (&["Please order 2 boxes.", "Make it 5 boxes instead of 2."], &["5 boxes"]),
        (&["截止日期是3月5日", "截止日期推迟到3月12日"], &["3月12日"]),
        (&["帮我订两张票", "改成三张"], &["三张"]),
        (&["预算控制在80万以内", "好的", "预算改成95万"], &["95万"]),
        (&["装修预算80万", "把预算从80万提高到95万"], &["95万"]),
        (&["帮我订周二晚上七点的餐厅，四个人", "改成八点吧", "不是周二，是周四"], &["四个人", "八点", "周四"]),
        (&["我要蓝色的", "还是红色的吧"], &["红色"]),
        (&["帮我订去上海的机票", "改去杭州吧"], &["杭州"]),
    ]);
}

#[test]
fn in_doubt_both_values_stay() {
    check(&[
        (&["The hotel budget is $900.", "Actually the flight budget is $600."], &["$900", "$600"]),
        (&["The catering budget is $900.", "Change the flower budget to $600."], &["$900", "$600"]),
        (&["The hotel budget is $900 and the flight budget is $600.", "Make it $700."], &["$900", "$600", "$700"]),
        (&["Schedule a meeting on Monday.", "Schedule a meeting on Friday."], &["Monday", "Friday"]),
        (&["Book a table at 7 pm.", "Please also book it at 9 pm."], &["7 pm", "9 pm"]),
        (&["Book a table at 7 pm.", "Actually, make it 19:00."], &["7 pm", "19:00"]),
        (&["Book a flight on June 3.", "I want to return on June 9."], &["June 3", "June 9"]),
        (&["Book a table on Friday.", "Actually I went there on Monday."], &["Friday"]),
        (&["Book a table on Friday.", "Actually, my sister lands on Monday."], &["Friday"]),
        (&["Book a table on Friday.", "No, Monday is a holiday."], &["Friday"]),
        (&["Book a table on Friday.", "I can't make it on Monday."], &["Friday"]),
        (&["Book a table on Friday.", "Don't change it to Monday."], &["Friday"]),
        (&["Book a table on Friday.", "I will be busy on Monday."], &["Friday"]),
        (&["Book a table on Friday.", "Is the restaurant open on Monday?"], &["Friday"]),
        (&["Book it for Friday.", "Can you tell me who plays on Monday?"], &["Friday"]),
        (&["Book it for Friday.", "Book a dentist on Monday."], &["Friday", "Monday"]),
        (&["My budget is $400.", "Actually the shop charges $450."], &["$400"]),
        (&["My budget is $400.", "No, $900 is over my budget."], &["$400"]),
        (&["My budget is $400.", "Sorry, is it $450?"], &["$400"]),
        (&["I'll take the blue one.", "Actually, is the red one cheaper?"], &["blue"]),
        (&["帮我订周五的餐厅", "其实周一我要加班"], &["周五"]),
        (&["预算80万", "别把预算改成95万"], &["80万"]),
        (&["预算80万", "报价95万，超预算了"], &["80万"]),
        (&["My budget for groceries is $300.", "My budget for rent is $900."], &["$300", "$900"]),
        (&["Book it for Friday.", "Actually I need to work on Monday."], &["Friday"]),
        (&["Please order 2 boxes of pens.", "Actually, please order 3 bottles of ink."], &["2 boxes", "3 bottles"]),
        (&["酒店预算2000元", "机票预算改成3000元"], &["2000元", "3000元"]),
        (&["广告预算5万", "培训预算改成3万"], &["5万", "3万"]),
    ]);
}

#[test]
fn narration_and_small_talk_hold_no_choice() {
    for text in [
        "We drove to Leeds on Monday and paid $40 for parking.",
        "The sky is so blue today!",
        "Keep it under 200 words.",
        "I'll take the red wine.",
        "Book a table on Monday or Tuesday.",
        "我昨天花了300元买了一件红色外套",
        "今天天气真好，下午三点还在晒太阳",
    ] {
        assert_eq!(standing(&[text]), [""; 0], "{text}");
    }
}

#[test]
fn a_bare_value_is_a_choice_when_it_was_asked_for() {
    assert!(read(&["6:30 pm."], "Nice to hear.", &[]).is_empty());
    let (claim, _) = &read(&["6:30 pm."], "What time suits you?", &[])[0];
    assert_eq!((&*claim.attribute, &*claim.value), ("time", "6:30 pm"));
}

#[test]
fn only_the_budget_of_a_long_undertaking_lasts() {
    let lasts = |text| read(&[text], "", &[])[0].0.is_lasting;
    assert!(lasts("Our kitchen budget is $30,000.") && lasts("装修预算80万"));
    assert!(!lasts("The hotel budget is $200."));
}

#[test]
fn a_message_gives_a_bounded_number_of_claims() {
    assert_eq!(read(&["Book a table at 7 pm on Friday."; 1_000], "", &[]).len(), MAX_CLAIMS);
}
