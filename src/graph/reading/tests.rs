use itertools::Itertools;

use super::*;

/// Reports every row that differs, not just the first.
fn check(rows: &[(&str, &str)], show: impl Fn(&str) -> String) {
    let wrong = rows.iter().map(|&(text, expected)| (text, expected, show(text))).filter(|it| it.1 != it.2);
    let wrong =
        wrong.map(|(text, expected, found)| format!("{text}\n  expected {expected}\n  found    {found}")).join("\n");
    assert!(wrong.is_empty(), "{wrong}");
}

fn shown(text: &str, mentions: &[Mention]) -> String {
    let show = |it: &Mention| {
        let role = it.role.map(|role| format!(" {role}")).unwrap_or_default();
        let alias = it.alias.clone().map(|alias| format!(" ={}", &text[alias])).unwrap_or_default();
        format!("{}:{:?}{role}{alias}", &text[it.bytes.clone()], it.kind)
    };
    mentions.iter().map(show).join(", ")
}

#[test]
fn names_come_with_their_kind_role_and_alias() {
    let rows = [
        ("Hey Noor! My sister Ilse saw Dr. Okafor on Monday.", "Noor:Person, Ilse:Person sister, Okafor:Person"),
        ("Norvik is our supplier.", "Norvik:Organisation supplier"),
        ("We signed with Acme Corp (Acme) in Lisbon.", "Acme Corp:Organisation company =Acme, Lisbon:Place city"),
        ("The vendor we picked for boxes is Norvik.", "Norvik:Other supplier"),
        ("Try the novel \"The Salt Road\".", "The Salt Road:Product book"),
        ("I have a dog named Biscuit.", "Biscuit:Other dog"),
        ("Where is order #A-4471?", "A-4471:Id order"),
        ("同事陈晓说王经理和老张都到了。", "陈晓:Person colleague, 王经理:Person manager, 老张:Person"),
        ("我们的供应商是宏达科技，简称宏达。", "宏达科技:Organisation supplier =宏达"),
        ("推荐您去听涛阁酒店。", "听涛阁酒店:Place hotel"),
        ("可以试试听涛居，或者去松月楼(北京西站店)。", "松月楼:Place"),
        ("推荐您去听涛居。", "听涛居:Place"),
        ("I met Oyelaran, and she uses apps like Tasko.", "Oyelaran:Person, Tasko:Product"),
        ("We found a new supplier, Brightline Packaging, in May.", "Brightline Packaging:Organisation supplier"),
        ("新找了一家供应商，叫华南包装。客户张伟明天来。", "华南包装:Organisation supplier, 张伟:Person client"),
        ("我的猫叫团子。", "团子:Other cat"),
        ("订单号是20240518，买的是《边城》。", "20240518:Id order, 边城:Product"),
        ("Great idea. Thanks! See you in March.", ""),
        ("## Getting Started\n1. **Water Plants**: do it daily\n`Foo Bar`", ""),
        ("I went to an HVAC fair and tested the pH.", ""),
        ("Please order 5000 boxes of Italian pasta.", ""),
        ("我想找一家经济型酒店，再联系保险公司，维护客户关系。", ""),
    ];
    check(&rows, |text| shown(text, &read(text).mentions));
}

#[test]
fn only_what_is_asserted_is_linked() {
    let rows = [
        ("My sister Ilse works at Norvik.", "I sister Ilse, Ilse works_at Norvik"),
        ("I've just visited Paris and Rome.", "I visited Paris, I visited Rome"),
        ("I finished reading \"Cold Harbour\".", "I read Cold Harbour"),
        ("我的同事陈晓住在杭州。", "I colleague 陈晓, 陈晓 lives_in 杭州"),
        ("我在星河科技工作。", "I works_at 星河科技"),
        ("I work at Norvik and live in Porto.", "I works_at Norvik, I lives_in Porto"),
        ("Have I been to Rome?", ""),
        ("I have never been to Rome.", ""),
        ("If I moved to Oslo, I would ski.", ""),
        ("我没去过成都。如果我住在北京就好了。", ""),
    ];
    check(&rows, |text| {
        let Reading { mentions, links, .. } = read(text);
        let name = |party| if let Party::Mention(index) = party { &text[mentions[index].bytes.clone()] } else { "I" };
        links.iter().map(|it| format!("{} {} {}", name(it.from), it.label, name(it.to))).join(", ")
    });
}

#[test]
fn tool_output_yields_only_labelled_ids() {
    let rows = [
        (r##"{"name": "Ana Ruiz", "order_id": "#W20931", "zip": "10115"}"##, "W20931:Id order"),
        (r#"{"reservation_id": "QX7PLM", "order_date": "2024-05-01", "ticket": 12}"#, "QX7PLM:Id booking"),
    ];
    check(&rows, |text| shown(text, &ids(text)));
}

#[test]
fn references_say_what_they_want() {
    let rows = [
        ("What became of that supplier?", r#"that supplier=Role("supplier", Organisation)"#),
        ("I liked the book you suggested", r#"the book=Role("book", Product)"#),
        ("Did she send it?", "she=Kind(Person), it=Any"),
        ("Expand on the second point, not the last one.", "the second point=Item(2), the last one=Item(-1)"),
        ("Run that command again", "that command=Code"),
        ("那个方案他同意了吗", r#"那个方案=Role("plan", Other), 他=Kind(Person)"#),
        ("那家店选第三个", "那家店=Kind(Place), 第三个=Item(3)"),
        ("Is there a way? It is hard to say. 其他的呢", ""),
        ("My sister Ilse says she loves Oslo and lives there.", ""),
    ];
    check(&rows, |text| {
        references(text).iter().map(|it| format!("{}={:?}", &text[it.bytes.clone()], it.wanted)).join(", ")
    });
}

#[test]
fn questions_ask_for_kinds_and_texts_use_roles() {
    let rows = [
        ("Which European cities has she seen?", r#"[Role("city", Place)]"#),
        ("Who lent me what books?", r#"[Kind(Person), Role("book", Product)]"#),
        ("我去过哪些地方，见过哪几家公司", r#"[Kind(Place), Role("company", Organisation)]"#),
        ("What did I say?", "[]"),
    ];
    check(&rows, |text| format!("{:?}", kinds_asked(text)));
    assert_eq!(roles("这个方案 needs two vendors and a plan"), ["plan", "supplier"]);
}

#[test]
fn lists_are_cut_into_items() {
    let rows = [
        ("Ideas:\n1. Walk\n   - far\n2. Swim\n\nEnjoy!", "Walk\n   - far|Swim"),
        ("- tea\n- milk\nDone", "tea|milk"),
        ("Either a) rent b) buy", "rent|buy"),
        ("First, save. Second, invest.", "save.|invest."),
        ("有两点：一是便宜，二是方便", "便宜|方便"),
        ("方案一：自建；方案二：外包", "自建|外包"),
        ("It grew from 1.5 to 2.5 in the first year and the second.", ""),
    ];
    check(&rows, |text| items(text).into_iter().map(|it| &text[it]).join("|"));
}

#[test]
fn code_is_found_with_or_without_marks() {
    let rows = [
        ("Run:\n```sh\nmake all\n```", "make all"),
        ("In `src`, run `wc -l *.rs`.", "wc -l *.rs"),
        ("Try git reset --hard HEAD~1 and look again.", "git reset --hard HEAD~1"),
        ("I use git at work.", ""),
    ];
    check(&rows, |text| code(text).map_or("", |it| &text[it]).to_owned());
}

#[test]
fn any_text_gives_ranges_within_it_and_stays_within_bounds() {
    let fragments: Vec<_> = "my |sister |Ana|Acme Corp| |  |, |.|\n|\"|“|”|《|》|(|)|（|`|```|**|'s|’|-|É|İ|ǅ|Ⓐ|🙂|é|order |#|A1234|no|I |visited |\
        the |second |it|that |aka |of |is |Dr|1. |2. |- |一是|二是|第|一|个|方案|我|的|在|叫|王|小|明|总|经理|北京|市|区|科技|公司|酒店|住在|\
        简称|那家|他|，|。|git |--all|option |iPhone|7|and |which |\u{3000}|first|ly"
        .split('|')
        .collect();
    let mut rng = fastrand::Rng::with_seed(6);
    for round in 0..10_000 {
        let length = if round % 500 == 0 { 3_000 } else { rng.usize(..16) };
        let text: String = (0..length).map(|_| fragments[rng.usize(..fragments.len())]).collect();
        let (Reading { mentions, links, .. }, ids, references) = (read(&text), ids(&text), references(&text));
        assert!(mentions.len() <= 32 && ids.len() <= 16 && references.len() <= 8);
        assert!(mentions.iter().tuple_windows().all(|(a, b)| a.bytes.end <= b.bytes.start), "{text}");
        let mut parties = links.iter().flat_map(|it| [it.from, it.to]);
        assert!(parties.all(|it| !matches!(it, Party::Mention(index) if index >= mentions.len())));
        let named = mentions.into_iter().chain(ids).flat_map(|it| [Some(it.bytes), it.alias]).flatten();
        for range in named.chain(references.into_iter().map(|it| it.bytes)).chain(items(&text)).chain(code(&text)) {
            assert!(text.get(range).is_some_and(|it| !it.is_empty()), "{text}");
        }
        assert!(kinds_asked(&text).iter().all(|it| matches!(it, Wanted::Kind(_) | Wanted::Role(..))));
    }
}
