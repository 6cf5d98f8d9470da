"""The routes."""

from fastapi import FastAPI, HTTPException

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.records import Record
from fsrl_plugins.predictors import FramePredictor


def create_app(predictor: FramePredictor) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None)

    @app.post("/predict_batch")
    async def predict_batch(records: list[Record]) -> list[Record]:
        try:
            return list(predictor.predict_batch_json(records))
        except InputError as error:
            raise HTTPException(422, str(error)) from None

    @app.post("/predict")
    async def predict(record: Record) -> Record:
        return (await predict_batch([record]))[0]

    return app
