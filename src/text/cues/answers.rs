//! The phrases by which a model, or a gateway in front of it, says that it did not do its task.

pub const FAILURES: &str = "error|exception|rate limit|too many requests|quota|overloaded|timed out|unavailable|\
    try again|api key|unauthorized|context length|i'm sorry|i am sorry|i apologize|i cannot|i can't|i am unable|\
    i'm unable|as an ai|please provide|\
    错误|异常|请求失败|请求过|繁忙|超时|稍后再试|稍后重试|抱歉|对不起|我无法|我不能|作为一个|请提供";
