# An invented sports club's minutes. Expectations are model-labelled.
wing: club
notes:
  2025-08-01: |
    Membership fee: £120 a year.
    Training is on Tuesdays at 6pm.
    The coach is Helen Marsh.
  2025-08-02: We agreed to order 40 jerseys at £18 each.
  2025-08-03: The tournament will be held on October 11 in Derby.
  2025-08-04: Sponsorship from Norcott is £2,000. Sponsorship from Bexley is £500.
  2025-08-05: The minibus hire costs £150 per day.
  2025-08-06: "Decision: the cap on squad size is 22."
  2025-08-07: Tom prefers morning sessions. Lucy plays in goal.
  2025-08-08: The pitch rental is £60 per hour.
  2025-08-12: The committee voted to raise the membership fee to £135.
  2025-08-13: Training now starts at 6:30pm.
  2025-08-14: Helen stepped down. The new coach is Omar Siddiq.
  2025-08-15: The tournament has been postponed until October 25.
  2025-08-16: Norcott increased their sponsorship to £3,000.
  2025-08-17: We increased the order to 55 jerseys.
  2025-08-18: Pitch rental goes up by £10.
  2025-08-19: The squad size cap was revised to 25, superseding the earlier 22.
  2025-08-20: Someone quoted the £120 membership fee again, but that was last season.
  2025-08-21: The minibus hire increased by 10%.
facts: []
history:
  membership fee: [£120, £135]
  training time: [6pm, "6:30pm"]
  coach: [Helen Marsh, Omar Siddiq]
  tournament date: [October 11, October 25]
  Norcott sponsorship: ["£2,000", "£3,000"]
  Bexley sponsorship: [£500]
  jerseys ordered: ["40", "55"]
  pitch rental: [£60]
  squad size cap: ["22", "25"]
  minibus hire: [£150]
searches:
  - {query: "How much is the membership fee?", leads: 2025-08-12}
  - {query: "Who is the coach?", leads: 2025-08-14}
  - {query: "When is the tournament?", leads: 2025-08-15}
  - {query: original Norcott sponsorship, leads: 2025-08-04}
  - {query: Bexley sponsorship, leads: 2025-08-04}
claims:
  supported:
    - The membership fee is £135.
    - Omar Siddiq is the coach.
    - Bexley's sponsorship is £500.
    - The tournament is on October 25.
    - Lucy plays in goal.
    - The squad size cap is 25.
    - Tom prefers morning sessions.
    - The membership fee rose from £120 to £135 on August 12.
    - Pitch rental goes up by £10.
  outdated:
    - The membership fee is £120.
    - Helen Marsh is the coach.
    - Training is at 6pm.
    - Norcott's sponsorship is £2,000.
    - The tournament is on October 11.
  warned:
    - We ordered 40 jerseys.
  contradicted:
    - The tournament will be held in Leeds.
    - Tom prefers evening sessions.
    - Bexley's sponsorship is £3,000.
    - The pitch rental is £10.
    - The minibus hire costs £200 per day.
    - The pitch rental is £60 per day.
  unsupported:
    - The membership fee rose to £135 on August 2.
    - Tom plays in goal.
