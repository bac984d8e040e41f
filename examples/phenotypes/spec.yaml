title: Four phenotypes of sepsis across hospitals and years
simulated: true
columns: {patient: patient}
labels:
  age: age (years)
  heart_rate: heart rate (/min)
  systolic_bp: systolic pressure (mmHg)
  temperature: temperature (°C)
  lactate: lactate (mmol/L)
  creatinine: creatinine (µmol/L)
  white_cells: white cells (10⁹/L)
  infection: site of infection
  died: death in hospital
  reinfected: a further infection
cohorts:
  - {name: the registry, role: source, file: patients.csv}
phenotypes:
  continuous: [age, heart_rate, systolic_bp, temperature, lactate, creatinine, white_cells]
  categorical: [infection, ventilated]
  selection: {min_classes: 2, max_classes: 5}
  starts: 20
  outcomes:
    - died
    - {column: reinfected, time: days}
generalizability:
  temporal: {time_column: admitted, scheme: cutoff, time_cutoff: "2022-06-30"}
  multisite: {site_column: hospital, scheme: logo}
claims:
  - {metric: ari, at_least: 0.8}
