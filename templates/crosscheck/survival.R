# Follow-up that stops at the horizon. `y` is 0 if censored, 1 for the event and 2 for a competing one.
# `inverse` is 1 / G(T-), with G the Kaplan-Meier estimate for censoring; at a tied time, events leave first.
followed <- function(d, horizon) {
  d$y[d$time > horizon] <- 0
  d$time <- pmin(d$time, horizon)
  d$lost <- d$y == 0 & d$time < horizon
  d$step <- match(d$time, sort(unique(d$time)))
  d$shares_g <- censoring_strata(d)
  d$inverse <- unsplit(lapply(split(d, d$shares_g), function(s) inverse_g(s, s$step)), d$shares_g)
  d
}

inverse_g <- function(s, steps) {
  fit <- survival::survfit(survival::Surv(2 * step + lost, lost) ~ 1, s, weights = s$w, se.fit = FALSE)
  1 / c(1, fit$surv)[findInterval(2 * steps, fit$time) + 1]
}

# A stratum whose last case was censored early joins the largest of those that are followed longest.
censoring_strata <- function(d) {
  if (is.null(d[["censoring"]])) return(rep(1, nrow(d)))
  last <- ave(2 * d$step + d$lost, d$censoring, FUN = max)
  ifelse(last %% 2 == 1, which.max(tabulate(d$censoring[last == max(last)])), d$censoring)
}

# The cases whose outcome at the horizon is known, weighted to stand for all.
known <- function(d) {
  d$w <- d$w * d$inverse
  d$y <- as.numeric(d$y == 1)
  d[!d$lost, ]
}

# A censoring-weighted mean, and each case's part in its error, which includes its part in estimating G.
censored_mean <- function(d, values) {
  weight <- share(d) * d$inverse * !d$lost
  value <- sum(weight * values)
  direct <- weight * (values - value)
  after <- function(x) c(rev(cumsum(rev(c(rowsum(x, d$step)))))[-1], 0)
  parts <- direct
  for (stratum in unique(d$shares_g)) {
    own <- share(d) * (d$shares_g == stratum)
    lost <- c(rowsum(own * d$lost, d$step))
    remaining <- after(own)
    remaining[remaining == 0] <- 1
    moved <- after(direct * (own > 0)) / remaining
    rate <- moved * lost / (lost + remaining)
    parts <- parts + own * (d$lost * (moved - rate)[d$step] - (cumsum(rate) - rate)[d$step])
  }
  list(value = value, parts = parts)
}

# The Kaplan-Meier risk, or Aalen and Johansen's with competing events.
incidence <- function(d) {
  if (length(unique(d$shares_g)) > 1) return(censored_mean(d, d$y == 1))
  fit <- survival::survfit(survival::Surv(step, factor(y, 0:2)) ~ 1, d, weights = d$w, se.fit = FALSE)
  list(value = fit$pstate[nrow(fit$pstate), 2], parts = censored_mean(d, d$y == 1)$parts)
}

timed_support <- function(d) c(support(d, d$y == 1), support(known(d), known(d)$y == 0))

timed_auroc <- function(d) auroc(known(d))

timed_sensitivity <- function(d) sensitivity(known(d))

timed_specificity <- function(d) specificity(known(d))

timed_ppv <- function(d) ppv(known(d))

timed_npv <- function(d) npv(known(d))

timed_accuracy <- function(d) accuracy(known(d))

timed_error_rate <- function(d) error_rate(known(d))

timed_alerts_per_1000 <- function(d) mapped(proportion(d, d$call), function(p) 1000 * p)

# A case with a competing event outlasts every event.
timed_harrell_c <- function(d) {
  d$step[d$y == 2] <- max(d$step) + 1
  fit <- survival::concordancefit(survival::Surv(d$step, d$y == 1), d$x, weights = d$w, reverse = TRUE, influence = 1)
  m <- sandwich(d, fit$concordance, c(fit$dfbeta))
  ordered_pairs(m$value, m$se, m$u, timed_support(d), is_simple(d))
}

# Pairs weigh 1 / G(T-)^2, or 1 / (G(T-) G(S-)) with a competing event at an earlier S (Wolbers and others 2014).
timed_uno_c <- function(d) {
  ordered <- compared <- numeric(nrow(d))
  at_step <- sapply(split(d, d$shares_g), inverse_g, steps = seq_len(max(d$step)))
  stratum <- match(d$shares_g, colnames(at_step))
  competing <- (d$y == 2) * d$inverse
  for (i in which(d$y == 1)) {
    later <- d$step > d$step[i] | (d$step == d$step[i] & d$y != 1)
    pairs <- d$w[i] * d$inverse[i] * d$w * replace(competing, later, at_step[d$step[i], stratum[later]])
    right <- pairs * (sign(d$x[i] - d$x) + 1) / 2
    ordered <- ordered + replace(right, i, sum(right))
    compared <- compared + replace(pairs, i, sum(pairs))
  }
  value <- sum(ordered) / sum(compared)
  m <- sandwich(d, value, 2 * (ordered - value * compared) / sum(compared))
  ordered_pairs(value, m$se, m$u, timed_support(d), is_simple(d))
}

timed_observed_risk <- function(d) {
  if (!any(d$lost) || all(known(d)$y == known(d)$y[1])) {
    return(proportion(known(d), known(d)$y == 1, method = "default"))
  }
  risk <- incidence(d)
  m <- sandwich(d, risk$value, risk$parts, "logit")
  greenwood <- sum(risk$parts^2)
  effective_events <- min(m$value, 1 - m$value) * m$value * (1 - m$value) / greenwood
  if (is_simple(d) && effective_events >= EVENTS_FOR_GREENWOOD) m$limits <- wald(m$value, sqrt(greenwood), "logit")
  m
}

timed_observed_expected <- function(d) {
  expected <- weighted.mean(d$x, d$w)
  events <- sum(d$y == 1)
  of_risk <- mapped(timed_observed_risk(d), function(p) p / expected)
  if (all(known(d)$y == known(d)$y[1])) return(of_risk)
  risk <- incidence(d)
  value <- risk$value / expected
  parts <- (risk$parts - value * share(d) * (d$x - expected)) / expected
  m <- sandwich(d, value, parts, "log", leverage = share(d) * d$inverse * (d$y == 1) / risk$value)
  m$proportional <- TRUE
  if (!is_simple(d)) return(m)
  se <- if (CALIBRATION_INTERVAL == "poisson") value / sqrt(events) else sqrt(sum(risk$parts^2)) / expected
  m$limits <- wald(value, se, "log")
  if (CALIBRATION_INTERVAL == "default" && events >= FEWEST_FOR_RATIO && events < EVENTS_FOR_CENSORED_LOG_WALD) {
    m$limits <- of_risk$limits
    m$exact <- of_risk$exact
  }
  m
}

timed_brier <- function(d) {
  loss <- censored_mean(d, ((d$y == 1) - d$x)^2)
  mapped(on_log_scale(d, loss$value, loss$parts), identity, c(0, 1))
}

timed_scaled_brier <- function(d) {
  loss <- censored_mean(d, ((d$y == 1) - d$x)^2)
  risk <- incidence(d)
  null <- risk$value * (1 - risk$value)
  parts <- (loss$parts - loss$value / null * (1 - 2 * risk$value) * risk$parts) / null
  complement(on_log_scale(d, loss$value / null, parts))
}

# Vickers and others 2008.
benefit_parts <- function(d, threshold) {
  flagged <- weighted.mean(d$call, d$w)
  risk <- incidence(followed(d[d$call, ], max(d$time)))
  gain <- (risk$value - threshold) / (1 - threshold)
  parts <- gain * share(d) * (d$call - flagged)
  parts[d$call] <- parts[d$call] + flagged * risk$parts / (1 - threshold)
  list(value = flagged * gain, parts = parts)
}

timed_net_benefit <- function(d, threshold) {
  benefit <- benefit_parts(d, threshold)
  sandwich(d, benefit$value, benefit$parts, bounds = c(-Inf, 1))
}

timed_interventions_avoided <- function(d, threshold) {
  benefit <- benefit_parts(d, threshold)
  risk <- incidence(d)
  value <- (benefit$value * (1 - threshold) - risk$value + threshold) / threshold
  sandwich(d, 100 * value, 100 * (benefit$parts * (1 - threshold) - risk$parts) / threshold, bounds = c(-Inf, 100))
}

# The cases whose risk has a complementary log-log, with that as `z`.
with_cloglog <- function(d, clip) {
  d$z <- log(-log1p(-clamp(d$x, c(clip, 1 - clip))))
  followed(d[is.finite(d$z), ], max(d$time))
}

# The last coefficient of a least-squares fit to pseudo-values with the cloglog link (van Geloven and others 2022).
on_pseudo_values <- function(d, x, offset, start) {
  risk <- incidence(d)
  pseudo <- risk$value + risk$parts / share(d)
  link <- make.link("cloglog")
  fit <- glm.fit(x, pseudo, d$w, start, offset = offset, mustart = rep(0.5, nrow(d)), family = gaussian(link),
                 control = glm.control(1e-16, 1000))
  residual <- pseudo - fit$fitted.values
  gradient <- x * link$mu.eta(fit$linear.predictors)
  last <- ncol(x)
  expected <- crossprod(gradient, gradient * share(d))
  observed <- expected - crossprod(gradient, x * share(d) * residual * (1 - exp(fit$linear.predictors)))
  less_sure <- min(eigen(observed)$values) > 0 && solve(observed)[last, last] > solve(expected)[last, last]
  moves <- share(d) * gradient %*% solve(if (less_sure) observed else expected)
  parts <- moves[, last] * residual
  m <- sandwich(d, fit$coefficients[last], parts, leverage = rowSums(moves * gradient), symmetric = TRUE)
  if (is_simple(d) && CALIBRATION_INTERVAL != "default") m$limits <- wald(m$value, sqrt(sum(parts^2)))
  m
}

timed_calibration_intercept <- function(d, clip = 0) {
  d <- with_cloglog(d, clip)
  on_pseudo_values(d, cbind(rep(1, nrow(d))), offset = d$z, start = 0)
}

# The coefficient of cloglog(risk) in a Cox model, or in the fit to pseudo-values where events compete.
timed_calibration_slope <- function(d, competing, clip = 0) {
  d <- with_cloglog(d, clip)
  if (competing) {
    start <- c(log(-log1p(-incidence(d)$value)) - weighted.mean(d$z, d$w) / 2, 0.5)
    return(on_pseudo_values(d, cbind(1, d$z), offset = rep(0, nrow(d)), start))
  }
  fit <- survival::coxph(survival::Surv(step, y == 1) ~ z, d, weights = w, robust = FALSE, model = TRUE, eps = 1e-11)
  parts <- c(residuals(fit, "dfbeta", weighted = TRUE))
  if (is_simple(d)) return(estimate(coef(fit), wald(coef(fit), sqrt(c(fit$var))), by_patient(d, parts)))
  sandwich(d, coef(fit), parts, leverage = cox_leverage(d, coef(fit)), symmetric = TRUE)
}

# Each case's share of the information. Of m tied events, the k-th sees 1 - k/m of each (Efron).
cox_leverage <- function(d, beta) {
  risk <- d$w * exp(beta * d$z)
  information <- numeric(nrow(d))
  for (step in unique(d$step[d$y == 1])) {
    tied <- d$step == step & d$y == 1
    for (gone in (seq_len(sum(tied)) - 1) / sum(tied)) {
      at_risk <- risk * (d$step >= step) * (1 - gone * tied)
      information <- information + mean(d$w[tied]) * at_risk / sum(at_risk) * (d$z - weighted.mean(d$z, at_risk))^2
    }
  }
  information / sum(information)
}
