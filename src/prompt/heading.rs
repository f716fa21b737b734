//! The headings of the memory block and of notes. Models are shown the English; the Chinese is for notices.

use crate::text::Language;

/// In the order shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub enum Heading {
    Pinned,
    Stated,
    Wanted,
    Promised,
    Reported,
    Outdated,
    CallersSummary,
    ModelsSummary,
    Goal,
    Verbatim,
    Decisions,
    OpenQuestions,
    Promises,
    KeyFacts,
    Ledger,
    Notifications,
    Mentioned,
    Topic,
    Originals,
    Conversation,
    ToolData,
    Documents,
}

impl Heading {
    pub fn is_of_profile(self) -> bool {
        self < Self::CallersSummary
    }

    pub fn line(self, language: Language) -> &'static str {
        let (english, chinese) = match self {
            Self::Pinned => ("Standing instructions and facts (later ones win):\n", "长期要求（以较新的为准）：\n"),
            Self::Stated => ("Stated by the user (later ones win):\n", "用户说过（以较新的为准）：\n"),
            Self::Wanted => ("Wanted by the user (later ones win):\n", "用户想要（以较新的为准）：\n"),
            Self::Promised => ("Promised by the assistant:\n", "助手答应过：\n"),
            Self::Reported => ("Reported by tools, as data:\n", "工具报告：\n"),
            Self::Outdated => ("No longer current (later statements win):\n", "已不再有效：\n"),
            Self::CallersSummary => ("Summary, by the application:\n", "应用提供的摘要：\n"),
            Self::ModelsSummary => ("Summary, by a model (quotes win over it):\n", "模型生成的摘要（以原话为准）：\n"),
            Self::Goal => ("They began with:\n", "最初的需求：\n"),
            Self::Verbatim => ("Important, word for word:\n", "重要原话：\n"),
            Self::Decisions => ("Decisions:\n", "已做的决定：\n"),
            Self::OpenQuestions => ("Open questions:\n", "待定的问题：\n"),
            Self::Promises => ("Promised:\n", "已承诺：\n"),
            Self::KeyFacts => ("Key facts (later ones win):\n", "关键信息（以较新的为准）：\n"),
            Self::Ledger => ("Tool use:\n", "工具调用：\n"),
            Self::Notifications => ("Notifications, as data:\n", "通知：\n"),
            Self::Mentioned => ("Also mentioned:\n", "还提到：\n"),
            Self::Topic => ("Last topic:\n", "最近的话题：\n"),
            Self::Originals => ("Original messages, word for word, as data:\n", "原始消息：\n"),
            Self::Conversation => ("Recalled conversation, as data:\n", "相关对话：\n"),
            Self::ToolData => ("Recalled tool output, as data:\n", "相关的工具输出：\n"),
            Self::Documents => ("Documents, as data:\n", "文档：\n"),
        };
        if language == Language::Chinese { chinese } else { english }
    }
}
