// Common shortcodes. Like Slack, the page leaves one that it does not know as it was typed.

const EMOJI = new Map(Object.entries({
  "+1": "👍", thumbsup: "👍", "-1": "👎", thumbsdown: "👎", repeat: "🔁",
  arrows_counterclockwise: "🔄", triangular_flag_on_post: "🚩", warning: "⚠️", x: "❌",
  white_check_mark: "✅", heavy_check_mark: "✔️", no_entry: "⛔", no_entry_sign: "🚫",
  octagonal_sign: "🛑", black_square_for_stop: "⏹️", information_source: "ℹ️", question: "❓",
  exclamation: "❗", hourglass: "⌛", hourglass_flowing_sand: "⏳", stopwatch: "⏱️",
  alarm_clock: "⏰", clock9: "🕘", calendar: "📆", date: "📅", spiral_calendar_pad: "🗓️",
  mag: "🔍", mag_right: "🔎", eyes: "👀", wave: "👋", pray: "🙏", tada: "🎉", sparkles: "✨",
  bulb: "💡", fire: "🔥", zap: "⚡", rocket: "🚀", dart: "🎯", star: "⭐", heart: "❤️",
  bar_chart: "📊", chart_with_upwards_trend: "📈", chart_with_downwards_trend: "📉",
  abacus: "🧮", moneybag: "💰", page_facing_up: "📄", memo: "📝", books: "📚", book: "📖",
  clipboard: "📋", paperclip: "📎", pushpin: "📌", link: "🔗", file_folder: "📁",
  open_file_folder: "📂", inbox_tray: "📥", wastebasket: "🗑️", globe_with_meridians: "🌐",
  lock: "🔒", key: "🔑", gear: "⚙️", wrench: "🔧", test_tube: "🧪", bell: "🔔", mega: "📣",
  speech_balloon: "💬", thinking_face: "🤔", robot_face: "🤖", smile: "😄", raised_hand: "✋",
  red_circle: "🔴", large_green_circle: "🟢", large_yellow_circle: "🟡", white_circle: "⚪",
  arrow_right: "➡️", arrow_up: "⬆️", arrow_down: "⬇️", small_blue_diamond: "🔹",
}));

export function withEmoji(text) {
  return text.replace(/:([a-z0-9_+-]+):(?::skin-tone-\d:)?/g, (typed, name) => EMOJI.get(name) ?? typed);
}
