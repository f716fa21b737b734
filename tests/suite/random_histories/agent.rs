//! An erratic agent: it makes every kind of request that the API allows, in any order.

use fastrand::Rng;
use memcar::pb::*;
use prost_types::Timestamp;

use crate::pod::*;

const ENGLISH: &[&str] = &[
    "the ",
    "a ",
    "we ",
    "invoice ",
    "harbour ",
    "deploying ",
    "failed ",
    "quartz ",
    "ledger ",
    "orchid ",
    "tram ",
    "saffron ",
    "glacier ",
    "violin ",
    "ORD-7731 ",
    "3.50 ",
    "src/main.rs:12 ",
    "isn't ",
    "done. ",
    "why? ",
    "\n",
];
const CHINESE: &[&str] =
    &["我们", "发票", "港口", "部署", "失败", "兰花", "电车", "冰川", "小提琴", "的", "，", "。", "\n"];
const AWKWARD: &[&str] =
    &["🦀", "👩‍👩‍👧", "🇳🇴", "e\u{301}", "<|endoftext|>", "\r\n", "\t", "   ", "\0", "\"", "\\", "{", "مرحبا", "/", "1"];

pub struct Agent {
    rng: Rng,
    /// What stays the same from one request to the next, as a rule.
    settings: BuildPromptRequest,
    /// Makes ids and thinking unique.
    serial: u32,
    clock: i64,
}

impl Agent {
    pub fn new(seed: u64) -> Self {
        let mut agent = Self { rng: Rng::with_seed(seed), settings: Default::default(), serial: 0, clock: 1 << 30 };
        agent.settings.max_prompt_tokens = agent.budget();
        agent.choose_encoding();
        agent.choose_system();
        agent
    }

    /// Something for notes and the memory block to draw on.
    pub fn earlier_conversation(&mut self) -> Vec<Message> {
        let mut messages = vec![user("Never book the night tram for me."), user("记住我不喝咖啡")];
        messages.truncate(self.rng.usize(..=2));
        messages.extend((0..12).map(|_| user(&self.words(12))));
        messages.push(user("The spare key to the boathouse is under the zinc bucket."));
        messages.into_iter().map(|message| message.at("2003-02-01T10:00:00Z")).collect()
    }

    pub fn only_previews(&mut self) -> bool {
        self.one_in(20)
    }

    /// The next request of a session whose live messages are `path`.
    pub fn next_request(&mut self, mut path: &[Message]) -> BuildPromptRequest {
        match self.rng.u32(..50) {
            0 | 1 => self.settings.max_prompt_tokens = self.budget(),
            2 => self.choose_encoding(),
            3 => self.choose_system(),
            _ => {}
        }
        self.clock += self.rng.i64(1..100_000);
        let now = Some(Timestamp { seconds: self.clock, nanos: 0 });
        let mut request = BuildPromptRequest { now, ..self.settings.clone() };
        if self.one_in(25) {
            request.max_prompt_tokens = self.rng.u32(1..300);
        }
        if self.one_in(6) {
            request.turn_context = self.words(15);
        }
        if !path.is_empty() && self.one_in(14) {
            path = &path[..path.len().saturating_sub(self.rng.usize(1..8))];
            request.from_start = path.is_empty();
            request.after_message_id = path.last().map(|parent| parent.id.clone()).unwrap_or_default();
        }
        request.messages = if path.is_empty() { vec![self.question()] } else { self.continuation(path) };
        for message in &mut request.messages {
            if !self.one_in(4) {
                message.id = self.unique("message");
            }
        }
        request
    }

    fn continuation(&mut self, path: &[Message]) -> Vec<Message> {
        match self.rng.u32(..20) {
            0..=6 => vec![self.reply(), self.question()],
            7..=13 => self.tool_round(),
            14 => [self.tool_round(), vec![self.question()]].concat(),
            15 => (0..self.rng.usize(2..6)).flat_map(|_| [self.reply(), self.question()]).collect(),
            16 => vec![self.question()],
            17 => Vec::new(),
            // A result that comes late, comes again, or answers nothing.
            _ => {
                let recent = path.iter().rev().flat_map(|message| &message.tool_calls).nth(self.rng.usize(..4));
                let id = recent.filter(|_| !self.one_in(4)).map_or("nobody", |call| &call.id);
                vec![result(id, &self.text(5))]
            }
        }
    }

    fn question(&mut self) -> Message {
        let question = user(&self.text(25));
        match self.rng.u32(..25) {
            0 => question.part(PartKind::Image, vec![0x89; self.rng.usize(..100_000)]),
            1 => Message { name: "Ingrid".into(), ..question },
            2 | 3 => user("Where is the spare key to the boathouse?"),
            _ => question,
        }
    }

    fn reply(&mut self) -> Message {
        let reply = assistant(&self.text(25));
        match self.rng.u32(..10) {
            0..=2 => reply.part(PartKind::Thinking, self.unique("thought") + &self.words(20)),
            3 => reply.part(PartKind::Provider, r#"{"phase":"final"}"#),
            _ => reply,
        }
    }

    /// Calls in parallel, answered in any order or not at all.
    fn tool_round(&mut self) -> Vec<Message> {
        let tool_calls: Vec<_> = (0..self.pick(&[1, 1, 1, 2, 3, 5])).map(|_| self.call()).collect();
        let mut round = Vec::new();
        for call in &tool_calls {
            if !self.one_in(8) {
                round.push(result(&call.id, &self.text(5)));
            }
        }
        self.rng.shuffle(&mut round);
        round.insert(0, Message { tool_calls, ..self.reply() });
        round
    }

    fn call(&mut self) -> ToolCall {
        let id = match self.rng.u32(..10) {
            0 => String::new(),
            1 | 2 => "call_0".into(),
            _ => self.unique("call"),
        };
        let text = self.text(15);
        let arguments = if self.one_in(4) { text } else { serde_json::json!({ "input": text }).to_string() };
        ToolCall { id, name: self.pick(&["shell", "read_file", "查询"]).into(), arguments }
    }

    fn choose_encoding(&mut self) {
        self.settings.encoding = self.pick(&[Encoding::O200kBase, Encoding::Cl100kBase]).into();
    }

    fn choose_system(&mut self) {
        self.settings.system = if self.one_in(4) { String::new() } else { self.words(30) };
        self.settings.tools = vec![r#"{"name":"shell","parameters":{"type":"object"}}"#.into(); self.rng.usize(..3)];
    }

    /// From about 130 to 65,000, evenly on a logarithmic scale.
    fn budget(&mut self) -> u32 {
        (7.0 + 9.0 * self.rng.f64()).exp2() as u32
    }

    /// Usually short, and huge once in `rarity`.
    fn text(&mut self, rarity: u32) -> String {
        let most = if self.one_in(rarity) { self.pick(&[1_000, 8_000]) } else { 40 };
        if self.one_in(40) { String::new() } else { self.words(most) }
    }

    fn words(&mut self, most: usize) -> String {
        let languages: &[&[&str]] = self.pick(&[&[ENGLISH][..], &[ENGLISH], &[CHINESE], &[ENGLISH, CHINESE, AWKWARD]]);
        let mut words = languages.concat();
        if self.one_in(4) {
            words.retain(|word| !word.contains('\n'));
        }
        (0..self.rng.usize(1..=most)).map(|_| self.pick(&words)).collect()
    }

    fn unique(&mut self, prefix: &str) -> String {
        self.serial += 1;
        format!("{prefix}_{}_", self.serial)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }
}
