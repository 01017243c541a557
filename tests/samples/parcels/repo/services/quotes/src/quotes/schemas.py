import re

from pydantic import BaseModel, Field, field_validator

from quotes.addresses import normalise
from quotes.tariffs import ZONE_BY_AREA

SERVED = re.compile(rf"({'|'.join(ZONE_BY_AREA)})\d[A-Z\d]? \d[A-Z][A-Z]")


class QuoteRequest(BaseModel):
    postcode: str
    grams: int = Field(gt=0, le=30_000)

    @field_validator("postcode")
    @classmethod
    def is_served(cls, postcode: str) -> str:
        if not SERVED.fullmatch(normalise(postcode)):
            raise ValueError("we do not deliver to this postcode")
        return postcode


class Quote(BaseModel):
    pence: int
    days: int
