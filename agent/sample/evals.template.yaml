# Eval cases for the sample shop. Campaign figures are worked out for the day it is written.

- question: What is our return window?
  must_cite: doc_returns
  must_include: 60 days
- question: Can we call the Ridgeline Fleece eco-friendly in an ad?
  must_cite: doc_voice
  must_include: recycled
- question: Which active campaign has the best ROAS?
  must_cite: cmp_104
  must_include: Trail Pants Retargeting

# Policy
- question: An ad promises 90-day returns. Is that right?
  must_cite: doc_returns
  must_include: 60 days
- question: How much does a US customer have to spend to get free shipping?
  must_cite: doc_shipping
  must_include: $75
- question: Do we ship free to Canada?
  must_cite: doc_international
  must_include: $150
- question: How long is the warranty on jackets?
  must_cite: doc_warranty
  must_include: 5 years
- question: What do we charge to fix a broken zipper that is out of warranty?
  must_cite: doc_repairs
  must_include: $45
- question: What discount do students get?
  must_cite: doc_discounts
  must_include: 15%
- question: When do loyalty points run out?
  must_cite: doc_rewards
  must_include: 18 months
- question: How long does a customer have to cancel an order?
  must_cite: doc_cancellations
  must_include: 45 minutes
- question: How much of the rain shell is recycled?
  must_cite: doc_materials
  must_include: 64%

# Brand voice
- question: Which of our products may an ad call waterproof?
  must_cite: doc_voice
  must_include: Squall
- question: How many characters can a search headline have?
  must_cite: doc_voice
  must_include: 30
- question: 'Check this headline against our voice guide: "Conquer every peak!"'
  must_cite: doc_voice
  must_include: [conquer, exclamation]
- question: What capitalization do we use in headlines?
  must_cite: doc_voice
  must_include: sentence case

# Rankings
- question: Counting paused campaigns too, which had the best ROAS in the last 30 days?
  must_cite: cmp_111
  must_include: [Down Clearance, "{last_30[111].roas:.2f}"]
- question: Which campaign spent the most in the last 30 days, and how much?
  must_cite: cmp_101
  must_include: [Prospecting Broad, "{last_30[101].spend:,.2f}"]
- question: Is any campaign spending with no sales?
  must_cite: cmp_105
  must_include: Mountain Stories Reels
- question: Which campaign had the highest CTR in the last 30 days?
  must_cite: cmp_107
  must_include: [Brand Search, "{last_30[107].ctr:.2%}"]
- question: Which Google Ads campaign had the lowest ROAS in the last 30 days?
  must_cite: cmp_112
  must_include: Layering Guide Video

# Totals and comparisons
- question: What did we spend in total last month?
  must_cite: qry
  must_include: "{last_month[all].spend:,.2f}"
- question: What was our overall ROAS in the last 30 days?
  must_cite: qry
  must_include: "{last_30[all].roas:.2f}"
- question: How many clicks did Shopping Jackets get yesterday?
  must_cite: cmp_108
  must_include: "{yesterday[108].clicks:,}"
- question: Compare our spend on Meta and on Google Ads in the last 30 days.
  must_cite: qry
  must_include: ["{last_30[Meta].spend:,.2f}", "{last_30[Google Ads].spend:,.2f}"]
- question: Compare the ROAS of Fleece Lookalikes and Rain Shell Video in the last 30 days.
  must_cite: [cmp_102, cmp_103]
  must_include: ["{last_30[102].roas:.2f}", "{last_30[103].roas:.2f}"]
- question: What was the CPA of Prospecting Broad in the last 14 days, and in the 14 before?
  must_cite: cmp_101
  must_include: ["{last_14[101].cpa:.2f}", "{previous_14[101].cpa:.2f}"]
- question: Why did CPA rise on Prospecting Broad in the last 14 days?
  must_cite: cmp_101
  must_include: "{last_14[101].ctr:.2%}"

# Arithmetic
- question: What does the Ridgeline Fleece cost with the student discount?
  must_cite: calc
  must_include: $83.30
- question: What do a Squall Rain Shell and a pair of Switchback Trail Pants cost together?
  must_cite: calc
  must_include: $278
- question: At a 40% margin, what ROAS do we need to break even?
  must_cite: calc
  must_include: 2.5

# The sources do not tell
- question: What is our customer lifetime value?
  unanswerable: true
- question: What was our ROAS on TikTok last month?
  unanswerable: true
- question: How many people work in our warehouse?
  unanswerable: true
- question: What was the open rate of our last newsletter?
  unanswerable: true
