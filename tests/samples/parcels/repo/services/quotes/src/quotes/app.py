import logging

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from quotes.addresses import postcode_area
from quotes.schemas import Quote, QuoteRequest
from quotes.tariffs import price

logger = logging.getLogger(__name__)
app = FastAPI(title="Quotes")


@app.exception_handler(Exception)
def server_error(request: Request, error: Exception) -> JSONResponse:
    logger.error("%s %s failed", request.method, request.url.path, exc_info=error)
    return JSONResponse({"detail": "Internal server error"}, status_code=500)


@app.post("/quotes")
def create_quote(parcel: QuoteRequest) -> Quote:
    pence, days = price(postcode_area(parcel.postcode), parcel.grams)
    return Quote(pence=pence, days=days)
