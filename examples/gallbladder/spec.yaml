# yaml-language-server: $schema=../../schemas/spec.json
# Everything here is simulated: the patients, the sites, the models and the statements about them.
title: A gallbladder ultrasound network at five new sites
status: final
simulated: true

outcome: {name: acute cholecystitis, column: cholecystitis, positive: 1}
columns: {patient: patient, site: site, date: date}
aggregate: {by: exam, rule: max}
not_assessable: {column: quality, value: unassessable}
labels: {age: age (years), bmi: BMI (kg/m²), wall_dice: wall Dice}
features: [sex, bmi]
period: quarter

models:
  - name: network
    version: "2.1"
    column: network
    kind: probability
    threshold: 0.2
    thresholds: [0.1, 0.4]
    intended_use: &use
      population: Adults with right upper quadrant pain, or a gallbladder finding at screening
      setting: Hospital ultrasound, on cart-based and handheld devices
      users: Sonographers and trainees
      decision: Whether to ask for a same-day surgical review
    frozen:
      preprocessing: {description: "Stored still frames, cropped to the sector and resized", version: "2.1"}
      parameters: {description: Convolutional network trained at sites A and B, version: "2.1"}
      aggregation: {description: The highest score of an examination's frames, version: "2.1"}
      calibration: {description: Logistic scaling on held-out development examinations, version: "2.1"}
      thresholds: {description: "0.20, chosen on the development data", version: "2.1"}
      missing_inputs: {description: Frames that fail the quality check get no score, version: "2.1"}
  - name: clinical score
    version: "1.0"
    column: clinical
    kind: probability
    threshold: 0.2
    intended_use: *use
    frozen:
      preprocessing: {description: Symptoms and blood results at the time of the scan, version: "1.0"}
      parameters: {description: Logistic regression fitted at sites A and B, version: "1.0"}
      aggregation: {description: None; every frame of an examination carries the same value, version: "1.0"}
      calibration: {description: None beyond the fit, version: "1.0"}
      thresholds: {description: "0.20, as for the network", version: "1.0"}
      missing_inputs: {description: No result for a scan that fails the quality check, version: "1.0"}

cohorts:
  - name: Development
    role: source
    file: frames.csv.gz
    where: {cohort: development}
    eligibility:
      referral_pathway: Emergency and outpatient referrals to two teaching hospitals
      period: 2021 to 2022
      sampling: consecutive
      criteria: &criteria
        - {description: Aged 18 or over, rule: {column: age, comparison: at_least, value: 18}}
    acquisition: &acquisition
      devices: Two cart-based scanners
      settings: Abdominal preset, curved probe
      operators: Sonographers and supervised trainees
      view_selection: Two to four still frames chosen by the operator
      reconstruction: Default speckle reduction
    reference_standard: &reference
      target_definition: Acute cholecystitis
      method: Surgical pathology, or clinical follow-up if there was no operation
      adjudication: Two surgeons, with a third for disputes
      blinding: Assessors saw no model's output
      follow_up: 30 days
    workflow: &workflow
      timing: At the end of the examination
      users: The operator
      aggregation: One result an examination
      action: A positive result prompts a same-day surgical review
      capacity: Not limited
  - name: External
    role: target
    file: frames.csv.gz
    where: {cohort: external}
    eligibility:
      referral_pathway: Emergency and outpatient referrals to five district hospitals
      period: 2023 to 2024
      sampling: consecutive
      criteria: *criteria
    acquisition:
      <<: *acquisition
      devices: Two cart-based scanners and one handheld device
    reference_standard:
      <<: *reference
      second: [{name: Radiology panel, column: panel, positive: 1}]
    workflow:
      <<: *workflow
      capacity: About 500 reviews per 1,000 examinations
    adaptation:
      method: recalibration
      cases: {column: split, value: adaptation}
      description: The refit used a quarter of the patients

subgroups:
  - column: device
    role: confirmatory
    axis: acquisition
    reference: Cart 1
    definition: {measurement: From the image header, timing: At the scan, certainty: Exact}
  - column: operator
    role: exploratory
    axis: acquisition
    definition: {measurement: From the scan log, timing: At the scan, certainty: Supervision was not recorded}
  - column: presentation
    role: exploratory
    axis: case_mix
    definition: {measurement: By the referring clinician, timing: Before the scan, certainty: A clinical judgement}
  - column: referral
    levels: [Emergency, Outpatient, Screening]
    role: exploratory
    axis: workflow
    definition: {measurement: From the request form, timing: Before the scan, certainty: Exact}
  - column: age
    cuts: [50, 65]
    role: exploratory
    axis: case_mix
    definition: {measurement: From the hospital record, timing: At the scan, certainty: Exact}
  - intersection: [device, operator]
    role: exploratory
    axis: acquisition
    definition: {measurement: As for device and operator, timing: At the scan, certainty: As for operator}
scan_intersections: true
losses: [{column: wall_dice, better: higher}]
mixtures: {presentation: {Typical: 0.8, Subtle: 0.2}}

perturbations:
  - name: Gain
    description: Overall gain changed
    expect: invariant
    evidence: preserved
    bound: {lipschitz: 0.5, justification: The simulation moves no score further than this}
    severities:
      - {name: mild, columns: gain_mild, epsilon: 0.08}
      - {name: strong, columns: gain_strong, epsilon: 0.3}
  - name: Wall masked
    expect: invariant
    evidence: destroyed
    severities: [{name: full, columns: wall_removed}]
  - name: Mirror
    expect: equivariant
    evidence: preserved
    output: agreement
    tolerance: 0.8
    severities: [{name: left to right, columns: mirror_dice}]
reliance:
  finding: wall thickening
  assessable: {column: wall_visible, value: "yes"}
  saliency: saliency
  removed: wall_removed
  control: control_removed

claims:
  - {model: network, metric: auroc, at_least: 0.80}
  - {model: network, metric: sensitivity, at_least: 0.75, expected: 0.88}
  - {model: network, metric: sensitivity, at_least: 0.75, variable: device, expected: 0.88}
  - {model: network, metric: auroc, minus: {model: clinical score}, at_least: 0}
  - {model: network, metric: observed_expected, at_least: 0.80, at_most: 1.25}
  - {model: network, metric: flip_rate, perturbation: Gain, at_most: 0.05}

statistics: {prevalences: [0.05]}
plan: {prevalence: 0.3, auroc: 0.88, clustering: {cases_per_patient: 1.1, icc: 0.2}, levels: {device: 3}}
report:
  date: 2027-01-02
  checklists: [tripod_ai, stard_ai]
  document_id: SIM-GB-001
  version: "1.0"
  sponsor: None (a simulated study)
  approvals: [{role: Study statistician}, {role: Clinical lead}, {role: Quality assurance}]
  text:
    context: A network that detects acute cholecystitis on ultrasound was built on cart-based scanners at two hospitals.
    background: {file: text/background.md}
    objectives: >-
      To test whether the frozen network keeps its sensitivity, on every device, and its calibration at five new
      sites, and whether it ranks patients better than a clinical score.
    design: A simulation of a retrospective diagnostic accuracy study.
    data_sources: A script simulated two teaching hospitals for development and five district hospitals for the test.
    sample_size: The size was set by the simulation, not by a calculation.
    results: {file: text/results.md}
    interpretation: {file: text/interpretation.md}
    limitations: The reference standard differs between patients who had an operation and those who did not.
    implications: The network should be revised and tested again before it is used outside the development sites.
    further_research: A prospective study should enrol trainees with handheld devices, and patients from screening.
    conclusions: {file: text/conclusions.md}
    ethics: No approval was needed, since no real patient is in the data.
    registration: The study was not registered.
    protocol: There is no protocol beyond the specification.
    funding: None.
    competing_interests: None.
    data_availability: The simulated table, and the script that made it, come with reportgen.
    code_availability: The analysis is reportgen's, run on the example's specification.
    regulatory_status: None. The models are imaginary.
    risk_management: Sensitivity would be monitored by device and by site, and any update validated afresh.
