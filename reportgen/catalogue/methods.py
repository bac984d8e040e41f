"""How an estimate and its interval were made. Only methods that a second module refers to are named here."""

from dataclasses import dataclass

from .coded import Coded


@dataclass(frozen=True, eq=False)
class Method(Coded):
    parts: tuple["Method", ...] = ()

    @property
    def before_pooling(self) -> tuple["Method", ...]:
        """Itself, or those of the imputed data sets over which it pools."""
        return self.parts if self.code == RUBIN.code else (self,)


COUNT = Method("count")
DESCRIPTION = Method("description")
PUBLISHED = Method("published")
WALD = Method("wald")
LOG_WALD = Method("log_wald")
POISSON_LOG_WALD = Method("poisson_log_wald")
SANDWICH = Method("sandwich")
HC3 = Method("hc3")
STUDENT = Method("student")
ON_LOG = Method("on_log")
SKEWED_T = Method("skewed_t")
MOVER = Method("mover")
TANGO = Method("tango")
PAIRED_T = Method("paired_t")
GUARDED_PAIRED_T = Method("guarded_paired_t")
PAIRED_WALD = Method("paired_wald")
GUARDED_PAIRED_WALD = Method("guarded_paired_wald")
PAIRED_RATIOS = Method("paired_ratios")
IDENTICAL = Method("identical")
WILSON = Method("wilson")
CLOPPER_PEARSON = Method("clopper_pearson")
KORN_GRAUBARD = Method("korn_graubard")
ONE_MORE_CASE = Method("one_more_case")
EFFECTIVE_SIZE = Method("effective_size")
GREENWOOD = Method("greenwood")
LOGIT_T = Method("with_logit_t")
DECLARED_PREVALENCE = Method("declared_prevalence")
DELONG = Method("delong")
OBUCHOWSKI = Method("obuchowski")
INFLUENCE = Method("influence")
ON_LOGIT = Method("on_logit")
ONE_MORE_MISRANKED = Method("one_more_misranked")
AUROC_WALD = Method("auroc_wald")
NEWCOMBE_SCORE = Method("newcombe_score")
BOOTSTRAP = Method("bootstrap")
WILSON_ON_EVENTS = Method("wilson_on_events")
LOESS_INVERSION = Method("loess_inversion")
SPLINE_INVERSION = Method("spline_inversion")
FROC_LOGIT = Method("froc_logit")
FROC_ONE_MORE_LESION = Method("froc_one_more_lesion")
GAMMA_RATE = Method("gamma_rate")
EXACT = Method("exact")
RUBIN = Method("rubin")

# Only results that were stored in format 1 have these two.
GUARDED_KORN_GRAUBARD = Method("guarded_korn_graubard")
GUARDED_LOGIT = Method("guarded_logit")
